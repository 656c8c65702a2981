package formats

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/inquest-ci/inquest/internal/flake"
)

// parseSeconds reads a number of seconds in any locale. Of several separators
// the last is the decimal one, and so is a lone comma.
func parseSeconds(text string) (time.Duration, bool) {
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil {
		seconds, err = strconv.ParseFloat(withDecimalPoint(text), 64)
	}
	if err != nil {
		return flake.NoDuration, false
	}
	duration := fromSeconds(seconds)
	return duration, duration != flake.NoDuration
}

func withDecimalPoint(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '\'' || r == '’' {
			return -1
		}
		return r
	}, strings.TrimSuffix(text, "s"))
	if comma := strings.LastIndexByte(text, ','); comma >= 0 {
		if comma < strings.LastIndexByte(text, '.') || strings.Count(text, ",") > 1 {
			text = strings.ReplaceAll(text, ",", "")
		} else {
			text = strings.Replace(strings.ReplaceAll(text, ".", ""), ",", ".", 1)
		}
	}
	return text
}

func parseMilliseconds(text string) time.Duration {
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		return flake.NoDuration
	}
	return fromSeconds(value / 1000)
}

// fromSeconds rounds to the microsecond, which is what is stored.
func fromSeconds(seconds float64) time.Duration {
	const longest = 1e9
	if !(seconds >= 0 && seconds < longest) {
		return flake.NoDuration
	}
	return time.Duration(math.Round(seconds*1e6)) * time.Microsecond
}
