package night

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

// No file skips a repository that it does not name, and no line hides a later one.
func FuzzSkipList(f *testing.F) {
	f.Add("# a note\r\nAcme/API.git/ # old\n*\n.\n/\n")
	file := filepath.Join(f.TempDir(), "skip.txt")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(file, []byte("\n"+text+"\nacme/last\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		list, err := ReadSkipList(file)
		if err != nil || !list.Has("acme/last", "") {
			t.Errorf("the last line is lost: %v, %v", list, err)
		}
		if !strings.Contains(strings.ToLower(text), "web") && list.Has("acme/web", "https://example.com/acme/web.git") {
			t.Errorf("%v skips acme/web", list)
		}
	})
}

// Nights come in order, once a day, whatever the clocks do.
func FuzzSchedule(f *testing.F) {
	f.Add("02:30", uint16(86), uint8(0))
	f.Add("0:00", uint16(246), uint8(1))
	f.Add("off", uint16(0), uint8(2))
	f.Fuzz(func(t *testing.T, value string, day uint16, place uint8) {
		s, err := ParseSchedule(value)
		if err != nil {
			return
		}
		zone, err := time.LoadLocation([]string{"Europe/Berlin", "America/Santiago", "America/New_York", "Australia/Lord_Howe"}[place%4])
		if err != nil {
			t.Fatal(err)
		}
		last := s.After(time.Date(2026, 1, 1+int(day%731), 12, 0, 0, 0, zone))
		if last.IsZero() != strings.EqualFold(value, "off") {
			t.Fatalf("%q gives %v", value, last)
		}
		for i := 0; i < 30 && !last.IsZero(); i++ {
			next := s.After(last)
			if gap := next.Sub(last); gap < 22*time.Hour || gap > 26*time.Hour {
				t.Fatalf("%q: %v follows %v", value, next, last)
			}
			last = next
		}
	})
}
