package web

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

func projectPath(org, project string) string { return "/p/" + org + "/" + project }

// link returns the address of one of the project's lists, with some names and values
// for its query. Lists of verdicts keep to the branch, the team and the period that are being viewed.
func (v *visit) link(list string, pairs ...string) string {
	query := url.Values{}
	keep := func(names []string, lists ...string) {
		for _, name := range names {
			if value := v.query.Get(name); value != "" && slices.Contains(lists, list) {
				query.Set(name, value)
			}
		}
	}
	keep([]string{"owner", "component", "days"}, "", "team", "tests", "incidents", "investigations")
	if keep([]string{"branch"}, "", "team", "tests", "incidents"); strings.HasPrefix(list, "tests/") {
		keep([]string{"branch"}, list)
	}
	return withQuery(strings.TrimSuffix(projectPath(v.Caller.Org, v.Project)+"/"+list, "/"), query, pairs)
}

// linkTo returns the address of one item of a list.
func (v *visit) linkTo(list, id string, pairs ...string) string {
	if id == "." || id == ".." { // a browser takes these for folders, however they are escaped
		return v.link(list+"/-", append(pairs, "id", id)...)
	}
	return v.link(list+"/"+url.PathEscape(id), pairs...)
}

// here returns this page's address, from the top of its list, with some changes to its query.
func (v *visit) here(pairs ...string) string {
	return withQuery(v.r.URL.EscapedPath(), maps.Clone(v.query), append([]string{"cursor", "", "done", ""}, pairs...))
}

// self is where this page's forms go. A browser would otherwise keep the fragment of the
// address, and scroll past what the reply says at its top.
func (v *visit) self() string { return v.here("cursor", v.cursor()) }

func withQuery(path string, query url.Values, pairs []string) string {
	for pair := range slices.Chunk(pairs, 2) {
		if query.Del(pair[0]); pair[1] != "" {
			query.Set(pair[0], pair[1])
		}
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

// history returns the address of a workflow in Temporal's UI, if there is one. With no run, that shows its latest.
func (v *visit) history(workflow, run string) string {
	switch {
	case v.Histories == "" || workflow == "":
		return ""
	case run == "":
		return v.Histories + url.PathEscape(workflow)
	default:
		return v.Histories + url.PathEscape(workflow) + "/" + url.PathEscape(run) + "/history"
	}
}

// navItem is one entry of the navigation.
type navItem struct {
	Label, Address, Count string
	Current               bool
}

// Navigation lists the project's sections.
func (v *visit) Navigation() (items []navItem) {
	current := strings.Split(strings.TrimPrefix(v.r.URL.Path, projectPath(v.Caller.Org, v.Project))+"/", "/")[1]
	for _, section := range [][2]string{
		{"", "Overview"}, {"team", "Team review"}, {"runs", "Runs"}, {"tests", "Tests"}, {"incidents", "Incidents"}, {"investigations", "Investigations"}, {"repairs", "Repairs"},
		{"quarantine", "Quarantine"}, {"reviews", "Review queue"}, {"audit", "Audit log"}, {"settings", "Settings"},
	} {
		item := navItem{Label: section[1], Address: v.link(section[0]), Current: section[0] == current}
		if section[0] == "reviews" && len(v.Waiting.Items) > 0 {
			if item.Count = fmt.Sprint(len(v.Waiting.Items)); v.Waiting.NextCursor != "" {
				item.Count += "+"
			}
		}
		items = append(items, item)
	}
	return items
}
