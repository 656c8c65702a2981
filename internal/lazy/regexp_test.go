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
