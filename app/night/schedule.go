package night

import (
	"fmt"
	"strings"
	"time"
)

// A Schedule is a time of day. The zero Schedule is never.
type Schedule struct {
	on           bool
	hour, minute int
}

// ParseSchedule reads 02:00, 2:00 or off.
func ParseSchedule(value string) (Schedule, error) {
	if strings.EqualFold(value, "off") {
		return Schedule{}, nil
	}
	at, err := time.Parse("15:04", value)
	if err != nil {
		return Schedule{}, fmt.Errorf("%q is not a time of day; write it as 02:00, or off", value)
	}
	return Schedule{true, at.Hour(), at.Minute()}, nil
}

// After returns the first time after t, in t's zone, or the zero time if there is none.
// A day on which the clocks change has it once too.
func (s Schedule) After(t time.Time) time.Time {
	for day := t.Day(); s.on; day++ {
		if next := time.Date(t.Year(), t.Month(), day, s.hour, s.minute, 0, 0, t.Location()); next.After(t) {
			return next
		}
	}
	return time.Time{}
}
