package web

import (
	"cmp"
	"context"

	"github.com/inquest-ci/inquest/internal/flake"
)

type testsPage struct {
	flake.Listing[flake.Finding]
	flake.TestQuery
	Overview flake.Overview
}

func tests(ctx context.Context, v *visit) (err error) {
	p := testsPage{TestQuery: flake.TestQuery{Search: v.query.Get("q"), Show: cmp.Or(v.query.Get("show"), "all"), Env: v.query.Get("env"), Sort: cmp.Or(v.query.Get("sort"), "worst")}}
	if p.Overview, err = v.client.Overview(ctx, v.view()); err != nil {
		return err
	} else if p.Overview.AsOf == nil {
		return v.firstReport()
	}
	if p.Listing, err = v.client.Tests(ctx, v.view(), p.TestQuery, v.cursor(), pageLength); err != nil {
		return err
	}
	return v.show(sheet{Title: "Tests"}, "tests", p)
}

type testPage struct {
	flake.Profile
	Reviewed []reviewedRepair
}

func test(ctx context.Context, v *visit) (err error) {
	var p testPage
	if p.Profile, err = v.client.Profile(ctx, v.id(), v.view()); err != nil {
		return err
	}
	if p.Reviewed, err = v.withReviews(ctx, p.Repairs...); err != nil {
		return err
	}
	return v.show(sheet{Title: p.Name}, "test", p)
}

func incidents(ctx context.Context, v *visit) error {
	const perPage = 20 // each lists its tests
	list, err := v.client.Incidents(ctx, v.view(), flake.IncidentQuery{Search: v.query.Get("q"), Show: v.query.Get("show"), Sort: v.query.Get("sort")}, v.cursor(), perPage)
	if err != nil {
		return err
	}
	return v.show(sheet{Title: "Incidents"}, "incidents", list)
}
