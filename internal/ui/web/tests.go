package web

import (
	"cmp"
	"context"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

type testsPage struct {
	views.Listing[flake.Finding]
	views.TestQuery
	Overview views.Overview
}

func tests(ctx context.Context, v *visit) (err error) {
	p := testsPage{TestQuery: views.TestQuery{Search: v.query.Get("q"), Show: cmp.Or(v.query.Get("show"), "all"), Env: v.query.Get("env"), Sort: cmp.Or(v.query.Get("sort"), "worst")}}
	view, err := v.focusedView(ctx)
	if err != nil {
		return err
	}
	if p.Overview, err = v.client.Overview(ctx, view); err != nil {
		return err
	} else if p.Overview.AsOf == nil {
		return v.firstReport()
	}
	if p.Listing, err = v.client.Tests(ctx, view, p.TestQuery, v.cursor(), pageLength); err != nil {
		return err
	}
	return v.show(sheet{Title: "Tests"}, "tests", p)
}

func test(ctx context.Context, v *visit) error {
	profile, err := v.client.Profile(ctx, v.id(), v.view())
	if err != nil {
		return err
	}
	return v.show(sheet{Title: profile.Name}, "test", profile)
}

func incidents(ctx context.Context, v *visit) error {
	const perPage = 20 // each lists its tests
	view, err := v.focusedView(ctx)
	if err != nil {
		return err
	}
	list, err := v.client.Incidents(ctx, view, views.IncidentQuery{Search: v.query.Get("q"), Show: v.query.Get("show"), Sort: v.query.Get("sort")}, v.cursor(), perPage)
	if err != nil {
		return err
	}
	return v.show(sheet{Title: "Incidents"}, "incidents", list)
}

// errorsOf picks a profile's errors from elsewhere, or the rest.
func errorsOf(p views.Profile, elsewhere bool) []views.ErrorExample {
	return slices.DeleteFunc(slices.Clone(p.Errors), func(e views.ErrorExample) bool { return (e.Elsewhere != "") != elsewhere })
}
