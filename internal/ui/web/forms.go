package web

import (
	"context"
	"errors"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/access"
)

// withForms does what a page's form asks. If that is refused, the page comes back
// with the reason, and with what was typed.
func withForms(p page) page {
	return func(ctx context.Context, v *visit) error {
		if err := v.r.ParseForm(); err != nil {
			return flake.Errorf(flake.ErrInvalid, "the form is cut off or too long (%w), and nothing changed: send it again", err)
		}
		f := &form{Values: v.r.PostForm, visit: v}
		a, ok := actions[f.Get("do")]
		if !ok {
			return flake.Errorf(flake.ErrInvalid, "the form is not one of this version's, and nothing changed: reload its page")
		}
		f.next, v.Done = v.here("done", f.Get("do")), ""
		if err := a.do(ctx, f); err != nil {
			v.status, v.Problem = statusOf(err), err.Error()
			if errors.Is(err, flake.ErrStale) { // what was typed would undo the other change
				v.r.PostForm = nil
			}
		} else if v.NewToken == nil { // a secret has no place in an address
			return v.redirect(f.next)
		}
		return p(ctx, v)
	}
}

// form is one that has been sent. Its field do names its action, and key tells it from
// the page's other forms with that action.
type form struct {
	url.Values
	*visit
	// next is where the browser goes if the action succeeds.
	next string
}

// returned reports whether a form has just been refused. Its name is its action and its key.
func (v *visit) returned(name string) bool {
	return v.Problem != "" && v.r.PostForm.Get("do")+v.r.PostForm.Get("key") == name
}

// typed returns a field of a form that has been refused, or else its usual value.
func (v *visit) typed(name, field, usual string) string {
	if v.returned(name) {
		return v.r.PostForm.Get(field)
	}
	return usual
}

// ticked is typed for one value of a checkbox or a list.
func (v *visit) ticked(name, field, value string, usual bool) bool {
	if v.returned(name) {
		return slices.Contains(v.r.PostForm[field], value)
	}
	return usual
}

func (f *form) text(field string) string { return strings.TrimSpace(f.Get(field)) }

func (f *form) lines(field string) []string {
	lines := []string{}
	for line := range strings.Lines(f.Get(field)) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func (f *form) count(field string) (int, error) {
	n, err := strconv.ParseUint(f.text(field), 10, 31)
	if err != nil {
		return 0, flake.Errorf(flake.ErrInvalid, "%q is not a number of %s: write a whole one, such as 7", f.text(field), field)
	}
	return int(n), nil
}

// after reads a field that counts some unit of time from now.
func (f *form) after(field string, unit time.Duration) (time.Time, error) {
	n, err := f.count(field)
	if time.Duration(n) > math.MaxInt64/unit {
		return time.Time{}, flake.Errorf(flake.ErrInvalid, "%d is too many %s: give fewer", n, field)
	}
	return time.Now().Add(time.Duration(n) * unit), err
}

func (f *form) scopes() access.Scopes {
	return access.ParseScopes(strings.Join(f.Values["scope"], " "))
}
