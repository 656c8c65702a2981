package web

import (
	"context"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/wire/access"
)

// org is one of the visitor's, with the projects that they can see in it.
type org struct {
	Name     string
	Admin    bool
	Projects []access.Named
}

// isOrgAdmin reports whether a caller may change an org, and not just one of its projects.
func isOrgAdmin(c access.Caller) bool { return c.Scopes.Allow(access.ScopeAdmin) && c.Project == "" }

func (v *visit) orgs(ctx context.Context) (orgs []org, err error) {
	names := v.Caller.Orgs
	if len(names) == 0 {
		names = []string{v.Caller.Org}
	}
	for _, name := range names {
		v.client.Org = name
		caller, err := v.client.WhoAmI(ctx)
		if err != nil {
			return nil, err
		}
		list, err := client.Projects.List(ctx, v.client)
		if err != nil {
			return nil, err
		}
		orgs = append(orgs, org{caller.Org, isOrgAdmin(caller), list.Items})
	}
	return orgs, nil
}

// home goes straight to the visitor's project, if they have only one.
func home(ctx context.Context, v *visit) error {
	orgs, err := v.orgs(ctx)
	if err != nil {
		return err
	}
	if len(orgs) == 1 && len(orgs[0].Projects) == 1 {
		return v.redirect(projectPath(orgs[0].Name, orgs[0].Projects[0].Name))
	}
	return v.redirect("/projects")
}

func projects(ctx context.Context, v *visit) error {
	orgs, err := v.orgs(ctx)
	if err != nil {
		return err
	}
	return v.show(sheet{Title: "Projects"}, "projects", orgs)
}
