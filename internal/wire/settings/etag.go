package settings

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// ETag identifies the state of some settings, as an HTTP entity tag.
func ETag[T Policy | AIPolicy](settings T) string {
	text, _ := json.Marshal(settings) // it is plain data
	sum := sha256.Sum256(text)
	return fmt.Sprintf(`"%x"`, sum[:12])
}

// CheckETag fails if settings have changed since they had one of some tags. With none, it passes.
func CheckETag[T Policy | AIPolicy](settings T, ifMatch string) error {
	if ifMatch == "" || ifMatch == "*" || strings.Contains(ifMatch, ETag(settings)) {
		return nil
	}
	return flake.Errorf(flake.ErrStale, "someone has changed these settings since you read them, so nothing was saved: make your change again on what they are now")
}
