package manage

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/secret"
	"github.com/inquest-ci/inquest/internal/provider/github"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// ChangeDestinations sets those that are given, and removes those that are given as empty.
func ChangeDestinations(ctx context.Context, db *store.Store, ref flake.ProjectRef, given settings.Destinations, note audit.Note) (settings.Destinations, error) {
	if err := note.Check(); err != nil {
		return settings.Destinations{}, err
	}
	project, err := db.EnsureProject(ctx, ref)
	if err != nil {
		return settings.Destinations{}, err
	}
	d, err := project.ChangeDestinations(ctx, note, func(d *settings.Destinations) (string, error) {
		var changes []string
		hidden := WithoutSecrets(given)
		for i, field := range given.Fields() {
			if *field.Value == nil {
				continue
			}
			kept, value := d.Fields()[i].Value, strings.TrimSpace(**field.Value)
			if *kept = nil; value == "" {
				changes = append(changes, "no "+field.Name)
			} else {
				*kept, changes = &value, append(changes, fmt.Sprint(field.Name, " ", **hidden.Fields()[i].Value))
			}
		}
		return cmp.Or(strings.Join(changes, "; "), "no change"), checkDestinations(*d)
	})
	return WithoutSecrets(d), err
}

func checkDestinations(d settings.Destinations) error {
	const shortestSecret = 16
	for _, field := range d.Fields() {
		if *field.Value != nil && flake.CheckLabel("", **field.Value) != nil { // whose error would quote it
			return flake.Errorf(flake.ErrInvalid, "the %s is not one short line of text: check what was pasted", field.Name)
		}
	}
	switch {
	case d.Repository != nil && !github.IsName(*d.Repository):
		return flake.Errorf(flake.ErrInvalid, "the repository is not named as OWNER/REPO: write it like acme/shop")
	case d.SlackURL != nil && hostOf(*d.SlackURL) == "", d.WebhookURL != nil && hostOf(*d.WebhookURL) == "":
		return flake.Errorf(flake.ErrInvalid, "the address for alerts is no URL: write it like https://example.com/hooks/1")
	case d.WebhookURL != nil && (d.WebhookSecret == nil || len(*d.WebhookSecret) < shortestSecret):
		return flake.Errorf(flake.ErrInvalid, "a webhook needs a secret of %d characters or more: make one with `openssl rand -hex 32`", shortestSecret)
	default:
		return nil
	}
}

func hostOf(address string) string {
	if u, err := url.Parse(strings.TrimSpace(address)); err == nil && (u.Scheme == "https" || u.Scheme == "http") {
		return u.Host
	}
	return ""
}

// WithoutSecrets returns destinations as they may be shown.
func WithoutSecrets(d settings.Destinations) settings.Destinations {
	for _, address := range []**string{&d.SlackURL, &d.WebhookURL} {
		if *address != nil {
			*address = new(hostOf(**address) + "/" + secret.Masked)
		}
	}
	if d.WebhookSecret != nil {
		d.WebhookSecret = new(secret.Masked)
	}
	return d
}
