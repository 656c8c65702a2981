package process_test

import (
	"slices"
	"testing"

	"github.com/inquest-ci/inquest/internal/repo/process"
)

func TestTestsGetNoKeyOfAnAgent(t *testing.T) {
	for name, want := range map[string]bool{"ANTHROPIC_AUTH_TOKEN": false, "CLAUDE_CODE_OAUTH_TOKEN": false, "OPENAI_API_KEY": false, "SHOP_API_KEY": true} {
		t.Setenv(name, "key")
		if got := slices.Contains(process.Command(t.Context(), ".", nil, "pytest").Env, name+"=key"); got != want {
			t.Errorf("%s: passed on is %t", name, got)
		}
	}
}
