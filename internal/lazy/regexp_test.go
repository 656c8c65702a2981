package lazy_test

import (
	"testing"

	"github.com/inquest-ci/inquest/internal/lazy"
)

func TestAWrongPatternFailsTestsThatNeverUseIt(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("it was accepted")
		}
	}()
	lazy.Compile(`(`)
}

func TestAPatternThatNeedsATextMatchesAsItWouldWithout(t *testing.T) {
	port := lazy.Compile(`(:|port )\d+`).Needing(":", "port")
	for text, want := range map[string]string{"db:5432": "db:N", "port 80": "port N", "no. 80": "no. 80", "": ""} {
		if got := port.ReplaceAllString(text, "${1}N"); got != want || port.MatchString(text) != (got != text) {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestAWrongNeedFailsTheTestThatShowsIt(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("the match was lost")
		}
	}()
	lazy.Compile(`(:|port )\d+`).Needing(":").MatchString("port 80")
}
