package web

import (
	"context"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/settings"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

type settingsPage struct {
	access.Caller
	ThisProject string
	Now         time.Time
	Policy      settings.Policy
	AI          settings.AIPolicy
	Providers   []settings.ProviderState
	// OrgAdmin is whether the visitor may change the org's settings, and so see those below.
	OrgAdmin bool
	Tokens   views.Page[access.Token]
	Members  views.Page[access.Member]
	Agents   views.Page[access.Binding]
}

func showSettings(ctx context.Context, v *visit) (err error) {
	p := settingsPage{Caller: v.Caller, ThisProject: v.Project, Now: time.Now(), OrgAdmin: isOrgAdmin(v.Caller)}
	if p.Policy, err = v.client.Policy(ctx); err != nil {
		return err
	}
	if p.AI, err = v.client.AIPolicy(ctx); err != nil {
		return err
	}
	if p.Providers, err = v.client.Providers(ctx); err != nil {
		return err
	}
	if p.OrgAdmin && p.Proven {
		if err := p.readAccess(ctx, v.client); err != nil {
			return err
		}
	}
	return v.show(sheet{Title: "Settings"}, "settings", p)
}

func (p *settingsPage) readAccess(ctx context.Context, c *client.Client) (err error) {
	if p.Tokens, err = client.Tokens.List(ctx, c); err != nil {
		return err
	}
	slices.SortFunc(p.Tokens.Items, func(a, b access.Token) int { return b.CreatedAt.Compare(a.CreatedAt) })
	if p.Members, err = client.Members.List(ctx, c); err != nil {
		return err
	}
	p.Agents, err = client.Agents.List(ctx, c)
	return err
}

// PolicyTag and AITag keep a page that was opened earlier from undoing a later change.
func (p settingsPage) PolicyTag() string { return settings.ETag(p.Policy) }
func (p settingsPage) AITag() string     { return settings.ETag(p.AI) }

// permission is what an AI policy says of one provider.
type permission struct {
	Name                     string
	Allowed, TakesText, Text bool
}

// Permissions lists every provider that an AI policy can allow.
func (p settingsPage) Permissions() (all []permission) {
	for _, name := range settings.Providers() {
		all = append(all, permission{name, slices.Contains(p.AI.Providers, name), slices.Contains(settings.TextProviders(), name), slices.Contains(p.AI.FailureText, name)})
	}
	return all
}
