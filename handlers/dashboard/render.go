package dashboard

import (
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"

	"secrev/app/board"
	"secrev/decide"
)

//go:embed pages
var sources embed.FS

// pages has a template for each file. They hold no line break or tab of their own: see render.
var pages = func() map[string]*template.Template {
	breaks := regexp.MustCompile(`\s*\n\s*`)
	parse := func(t *template.Template, file string) *template.Template {
		source, _ := sources.ReadFile(file) // It is embedded.
		return template.Must(t.Parse(breaks.ReplaceAllString(string(source), " ")))
	}
	layout := parse(parse(template.New("layout").Funcs(helpers), "pages/parts/layout.html"), "pages/parts/parts.html")
	files, _ := fs.Glob(sources, "pages/*.html") // The pattern is valid.
	pages := map[string]*template.Template{}
	for _, file := range files {
		pages[strings.TrimSuffix(path.Base(file), ".html")] = parse(template.Must(layout.Clone()), file)
	}
	return pages
}()

// A page is what a template is given.
type page struct {
	// View is nil if the store does not answer.
	View  *board.View
	Path  string
	Query url.Values
	Data  any
}

// render sends a page. The whole of it goes through Printable, so that no template
// can forget to: a control character or direction mark shows as its escape.
func render(w http.ResponseWriter, r request, status int, name string, data any) error {
	var html strings.Builder
	if err := pages[name].Execute(&html, page{r.view, r.URL.Path, r.URL.Query(), data}); err != nil {
		return err
	}
	send(w, status, "text/html; charset=utf-8", decide.Printable(html.String()))
	return nil
}

// With returns the page with other data, for a part that needs both.
func (p page) With(data any) page {
	p.Data = data
	return p
}

// Notice says what the action that led here did.
func (p page) Notice() string { return notices[p.Query.Get("done")] }

// In reports whether the page lies under a path.
func (p page) In(section string) bool {
	return p.Path == section || strings.HasPrefix(p.Path, section+"/")
}

// Link returns the page's address with some parameters changed.
func (p page) Link(pairs ...any) string { return link(p.Path, p.Query, pairs...) }

// Export returns the address of an export that has the page's filter.
func (p page) Export(file string) string {
	return link("/export/"+file, p.Query, "page", "", "per_page", "")
}

// link returns an address with names and values set. It drops empty ones, and those that last for one page only.
func link(path string, query url.Values, pairs ...any) string {
	values := url.Values{}
	maps.Copy(values, query)
	values.Del("done")
	values.Del("select")
	for i := 0; i+1 < len(pairs); i += 2 {
		values.Set(fmt.Sprint(pairs[i]), fmt.Sprint(pairs[i+1]))
	}
	maps.DeleteFunc(values, func(_ string, v []string) bool { return v[0] == "" })
	return strings.TrimSuffix(path+"?"+values.Encode(), "?")
}
