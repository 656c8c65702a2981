package web

import (
	"context"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// org is one of the visitor's, with the projects that they can see in it.
type org struct {
	Name     string
	Admin    bool
	Projects []listedProject
}

type listedProject struct {
	Name string
	// Attention is nil if there was no time to judge the project.
	Attention *views.Attention
	Reviews   bool
}

// urgency is the greater, the sooner a person should look.
func (p listedProject) urgency() int {
	switch a := p.Attention; {
	case a == nil:
		return 0
	case a.Breaks > 0:
		return 3
	case a.Blocked != "":
		return 2
	case a.OverBudget || p.Reviews:
		return 1
	default:
		return 0
	}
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
		o := org{Name: caller.Org, Admin: isOrgAdmin(caller)}
		for _, project := range list.Items {
			o.Projects = append(o.Projects, listedProject{Name: project.Name})
		}
		orgs = append(orgs, o)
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

// projects judges as many as it can in a few seconds. The server keeps what it has found, so the page fills as it refreshes.
func projects(ctx context.Context, v *visit) error {
	orgs, err := v.orgs(ctx)
	if err != nil {
		return err
	}
	s, end := sheet{Title: "Projects"}, time.Now().Add(3*time.Second)
	for _, o := range orgs {
		for i := range o.Projects {
			if s.Live = time.Now().After(end); s.Live {
				break
			}
			if err := o.Projects[i].judge(ctx, v.client.InProject(o.Name, o.Projects[i].Name)); err != nil {
				return err
			}
		}
		slices.SortStableFunc(o.Projects, func(a, b listedProject) int { return b.urgency() - a.urgency() })
	}
	return v.show(s, "projects", orgs)
}

func (p *listedProject) judge(ctx context.Context, api *client.Client) error {
	attention, err := api.Attention(ctx)
	if err != nil {
		return err
	}
	waiting, err := api.Reviews(ctx, false, "", 1)
	p.Attention, p.Reviews = &attention, len(waiting.Items) > 0
	return err
}
