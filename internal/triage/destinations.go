package triage

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/provider/github"
	"github.com/inquest-ci/inquest/internal/secret"
)

// Destinations returns where a project's writes go, without the secrets.
func (s *Service) Destinations(ctx context.Context, ref flake.ProjectRef) (flake.Destinations, error) {
	project, err := s.Store.Project(ctx, ref)
	if err != nil {
		return flake.Destinations{}, err
	}
	d, err := project.Destinations(ctx)
	return withoutSecrets(d), err
}

// ChangeDestinations sets those that are given, and removes those that are given as empty.
func (s *Service) ChangeDestinations(ctx context.Context, ref flake.ProjectRef, given flake.Destinations, actor, reason string) (flake.Destinations, error) {
	act, err := s.act(actor, reason)
	if err != nil {
		return flake.Destinations{}, err
	}
	project, err := s.Store.EnsureProject(ctx, ref)
	if err != nil {
		return flake.Destinations{}, err
	}
	d, err := project.ChangeDestinations(ctx, act, func(d *flake.Destinations) (string, error) {
		var changes []string
		hidden := withoutSecrets(given)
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
	return withoutSecrets(d), err
}

func checkDestinations(d flake.Destinations) error {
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

func withoutSecrets(d flake.Destinations) flake.Destinations {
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
