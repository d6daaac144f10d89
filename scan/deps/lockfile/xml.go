package lockfile

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// An element is a part of an XML document. A nil one is empty.
type element struct {
	name, text string
	attributes []xml.Attr
	children   []*element
	line       int
}

// decodeXML returns the outermost element, which must have this name.
func (f file) decodeXML(name string) (*element, error) {
	const deepest = 200
	decoder := xml.NewDecoder(bytes.NewReader(f.text))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil } // It is UTF-8 by now.
	for open := []*element{{}}; len(open) < deepest; {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if top := open[0].child(name); errors.Is(err, io.EOF) && top != nil {
			return top, nil
		} else if errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("it has no <%s>", name)
		} else if err != nil {
			return nil, err
		}
		switch parent := open[len(open)-1]; token := token.(type) {
		case xml.StartElement:
			e := &element{name: token.Name.Local, attributes: token.Attr, line: line}
			parent.children, open = append(parent.children, e), append(open, e)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			parent.text += string(bytes.TrimSpace(token))
		}
	}
	return nil, errors.New("it is nested too deeply")
}

// all returns the elements at the end of a path of names, in which * is any.
func (e *element) all(names ...string) []*element {
	if e == nil {
		return nil
	} else if len(names) == 0 {
		return []*element{e}
	}
	var found []*element
	for _, child := range e.children {
		if names[0] == "*" || strings.EqualFold(child.name, names[0]) {
			found = append(found, child.all(names[1:]...)...)
		}
	}
	return found
}

func (e *element) child(name string) *element {
	if found := e.all(name); len(found) > 0 {
		return found[0]
	}
	return nil
}

// get returns an attribute, or else a child's text.
func (e *element) get(name string) string {
	if e == nil {
		return ""
	}
	for _, attribute := range e.attributes {
		if strings.EqualFold(attribute.Name.Local, name) {
			return strings.TrimSpace(attribute.Value)
		}
	}
	if child := e.child(name); child != nil {
		return child.text
	}
	return ""
}

// expand replaces references to properties, and leaves those that it does not know.
func expand(text string, reference *regexp.Regexp, value func(name string) (string, bool)) string {
	for round := 0; round < 10 && len(text) < 1000 && strings.Contains(text, "$"); round++ {
		text = reference.ReplaceAllStringFunc(text, func(whole string) string {
			if v, known := value(whole[2 : len(whole)-1]); known && len(v) < 1000 {
				return v
			}
			return whole
		})
	}
	return text
}
