package web

import (
	"context"
	"slices"
	"strconv"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
)

// focusedView is the view with the owner, component and period that the address asks for. It readies the fields that choose those.
func (v *visit) focusedView(ctx context.Context) (view client.View, err error) {
	view = v.view()
	view.Owner, view.Component = v.query.Get("owner"), v.query.Get("component")
	if days := v.query.Get("days"); days != "" {
		if view.Days, err = strconv.Atoi(days); err != nil || view.Days < 1 || view.Days > flake.LongestFocus {
			return view, flake.Errorf(flake.ErrInvalid, "the period is %.20q: give from 1 to %d days", days, flake.LongestFocus)
		}
	}
	v.teams, err = v.client.Teams(ctx)
	return view, err
}

// choice is a list to choose from in a form.
type choice struct {
	Label, Name string
	Options     []option
}

type option struct {
	Value, Label string
	Selected     bool
}

// newChoice has a first option that chooses nothing. It also has whatever the address has, so that it cannot disagree with the rows.
func (v *visit) newChoice(label, name, nothing string, values []string) choice {
	chosen := v.query.Get(name)
	isChosen := func(value string) bool { return value == chosen || name == "owner" && flake.SameOwner(value, chosen) }
	if chosen != "" && !slices.ContainsFunc(values, isChosen) {
		values = append(slices.Clone(values), chosen)
	}
	c := choice{label, name, []option{{Label: nothing}}}
	for _, value := range values {
		c.Options = append(c.Options, option{value, flake.Clip(value, 50), isChosen(value)})
	}
	return c
}

// focusChoices leaves out the owner and the component where the project has none. Usual is the period if none is chosen.
func (v *visit) focusChoices(usual string) (choices []choice) {
	if len(v.teams.Owners) > 1 || v.query.Get("owner") != "" {
		choices = append(choices, v.newChoice("Owner", "owner", "anyone", v.teams.Owners))
	}
	if len(v.teams.Components) > 0 || v.query.Get("component") != "" {
		choices = append(choices, v.newChoice("Component", "component", "any", v.teams.Components))
	}
	period := v.newChoice("Period", "days", usual, slices.DeleteFunc([]string{"7", "14", "30", "90"}, func(days string) bool { return days+" days" == usual }))
	for i := range period.Options[1:] {
		period.Options[i+1].Label += " days"
	}
	if chosen := period.Options[len(period.Options)-1]; chosen.Label == usual {
		period.Options = period.Options[:len(period.Options)-1]
	}
	return append(choices, period)
}

// unfiltered is empty if the address narrows nothing.
func (v *visit) unfiltered() string {
	address := v.here("branch", "", "owner", "", "component", "", "days", "", "until", "", "test", "")
	if address == v.here() || v.Project == "" {
		return ""
	}
	return address
}
