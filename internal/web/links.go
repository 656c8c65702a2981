package web

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

func projectPath(org, project string) string { return "/p/" + org + "/" + project }

// link returns the address of one of the project's lists, with some names and values
// for its query. Lists of verdicts keep to the branch that is being viewed.
func (v *visit) link(list string, pairs ...string) string {
	query := url.Values{}
	if branch := v.query.Get("branch"); branch != "" && slices.Contains([]string{"", "tests", "incidents"}, strings.Split(list, "/")[0]) {
		query.Set("branch", branch)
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

func withQuery(path string, query url.Values, pairs []string) string {
	for pair := range slices.Chunk(pairs, 2) {
		if query.Del(pair[0]); pair[1] != "" {
			query.Set(pair[0], pair[1])
		}
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

// history returns the address of a workflow in Temporal's UI, if there is one.
func (v *visit) history(inv flake.InvestigationSummary) string {
	switch {
	case v.Histories == "":
		return ""
	case inv.WorkflowRunID == "":
		return v.Histories + url.PathEscape(inv.WorkflowID)
	default:
		return v.Histories + url.PathEscape(inv.WorkflowID) + "/" + url.PathEscape(inv.WorkflowRunID) + "/history"
	}
}
