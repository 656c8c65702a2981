package repair_test

import (
	"testing"

	"github.com/inquest-ci/inquest/internal/repair"
)

func TestAnOriginOnAnotherHostIsAnotherRepository(t *testing.T) {
	b := bench{T: t, Lab: &repair.Lab{Checkout: repair.Checkout{Root: t.TempDir()}}}
	b.git("init")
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
		b.git("config", "remote.origin.url", origin)
		if got := b.Checkout.SharesHost(t.Context(), "https://github.com/me/shop.git"); got != want {
			t.Errorf("%s: got %t", origin, got)
		}
	}
}
