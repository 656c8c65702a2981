package signature

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Difference says in a sentence how a failure's first unknown error differs from
// the nearest known one. It is empty if every error is known.
func (k *Known) Difference(link flake.Link) string {
	errors := ErrorsOf(link)
	i := slices.IndexFunc(errors, k.lacks)
	if i < 0 || len(k.errors)+len(k.hidden) == 0 {
		return ""
	}
	e := errors[i]
	if len(k.errors) == 0 {
		return fmt.Sprintf("It says %s. This history has only digests of the known errors, and none fits.", quote(cmp.Or(heading(e), link.Signature)))
	}
	nearest := slices.MaxFunc(k.sampled(), func(a, b flake.ErrorParts) int { return cmp.Compare(nearness(e, a), nearness(e, b)) })
	switch {
	case heading(nearest) == "":
		return fmt.Sprintf("It says %s; its flakes left no error text to compare that with.", quote(heading(e)))
	case !sameShape(heading(e), heading(nearest)) && slices.ContainsFunc(errors, func(other flake.ErrorParts) bool { return !other.Unsure && !k.lacks(other) }):
		return fmt.Sprintf("Beside a known error it has a new one: %s.", quote(heading(e)))
	case heading(e) != heading(nearest):
		return differs("It says", []string{heading(e)}, []string{heading(nearest)})
	case e.Detail != nearest.Detail && !nearest.Brief || !strings.HasPrefix(e.Detail, nearest.Detail):
		return differs("Its details have", split(e.Detail), split(nearest.Detail))
	case e.Cause != nearest.Cause:
		return differs("It has", split(e.Cause), split(nearest.Cause))
	case !samePlace(e.Frame, nearest.Frame):
		return fmt.Sprintf("It arose in %s; the nearest known error, in %s.", describe(e.Frame), describe(nearest.Frame))
	case k.newLogLine(e) != "":
		return fmt.Sprintf("Its log has %s, which may be an error, and which no known failure has.", quote(k.newLogLine(e)))
	default:
		return differs("It says", linesOf(e), linesOf(nearest))
	}
}

// nearness weighs what two errors share, the first line most.
func nearness(e, known flake.ErrorParts) int {
	score := 0
	for _, alike := range []bool{
		heading(e) == heading(known), sameShape(e.Message, known.Message), e.Type == known.Type,
		e.Detail == known.Detail, e.Cause == known.Cause, samePlace(e.Frame, known.Frame), !known.Unsure,
	} {
		if score *= 2; alike {
			score++
		}
	}
	return score
}

// differs quotes the lines that only one of two texts has.
func differs(lead string, ours, theirs []string) string {
	only := func(lines, others []string) []string {
		return filter(lines, func(line string) bool { return !slices.Contains(others, line) })
	}
	ours, theirs = only(ours, theirs), only(theirs, ours)
	if len(ours) == 1 && len(theirs) == 1 {
		ours[0], theirs[0] = fromDifference(ours[0], theirs[0])
	}
	switch {
	case len(ours) == 0:
		return fmt.Sprintf("It lacks %s, which the nearest known error has.", quote(theirs...))
	case len(theirs) == 0:
		return fmt.Sprintf("%s %s, which the nearest known error lacks.", lead, quote(ours...))
	default:
		return fmt.Sprintf("%s %s; the nearest known error has %s.", lead, quote(ours...), quote(theirs...))
	}
}

const quotedBytes = 200

// fromDifference drops the start that two long lines share, so that their quotes differ.
func fromDifference(a, b string) (string, string) {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if same < quotedBytes*3/4 {
		return a, b
	}
	from := same - quotedBytes/4
	return "…" + strings.ToValidUTF8(a[from:], ""), "…" + strings.ToValidUTF8(b[from:], "")
}

func quote(lines ...string) string {
	const most = 3
	return flake.Some(each(lines, func(line string) string { return "“" + flake.Clip(line, quotedBytes) + "”" }), most)
}

func describe(f flake.Frame) string {
	place := placeOf(f)
	if place != f.File && f.File != "" {
		place += " (" + f.File + ")"
	}
	if f.Statement == "" {
		return place
	}
	return cmp.Or(place, "the test") + ", at " + quote(f.Statement)
}
