package checkout_test

import (
	"os/exec"
	"testing"

	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/internal/testenv"
)

func TestAnOriginOnAnotherHostIsAnotherRepository(t *testing.T) {
	c := checkout.Checkout{Root: t.TempDir()}
	git := func(args ...string) {
		if out, err := exec.Command(testenv.Program(t, "git", "git"), append([]string{"-C", c.Root}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	git("init")
	for origin, want := range map[string]bool{
		"https://me:key@GitHub.com/me/shop":    true,
		"git@github.com:me/shop.git":           true,
		"ssh://git@ssh.github.com:443/me/shop": true,
		"git@github.com-work:me/shop.git":      true,
		"github-work:me/shop.git":              true,
		"git@gitlab.com:me/shop.git":           false,
		"https://github.company.com/me/shop":   false,
		"/srv/me/shop":                         false,
	} {
		git("config", "remote.origin.url", origin)
		if got := c.SharesHost(t.Context(), "https://github.com/me/shop.git"); got != want {
			t.Errorf("%s: got %t", origin, got)
		}
	}
}
