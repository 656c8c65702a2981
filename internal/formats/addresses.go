package formats

import (
	"maps"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// objectAddress matches, after its first group, how a language prints an object that
// has no text of its own. A bare hexadecimal number is left: it is mostly a test's input.
var objectAddress = lazy.Compile(strings.Join([]string{
	`(\$\$Lambda)[$\d]*/(?:0x)?[0-9a-f]+@[0-9a-f]+`, // Java
	// Java's Class@hash, unless it goes on like an e-mail address. Without a package it must be long: Admin@12345 is a password.
	`((?:\w\.[A-Z][\w$]*;?|\[[A-Z])@)[0-9a-f]{4,8}\b(?:\.[a-z]|-\w)?`,
	`(\b[A-Z][\w$]*@)[0-9a-f]{7,8}\b(?:\.[a-z]|-\w)?`,
	`(Mock for \w+, hashCode: )-?\d+`,                             // Mockito
	`((?:[ _]at[ _]|#<[\w:]+:|<\w+: |\)\()0x)[0-9a-fA-F]{6,16}\b`, // Python, Ruby, Objective-C, Go
	`(Mock [^<>]*id=')\d+`,                                        // unittest.mock
	`(0x)(?:c0[0-9a-f]{8}|140[0-9a-f]{8})(?:\b|_)`,                // Go's heap
}, "|"))

// withoutAddresses replaces each object address in a name, as it changes from run to run.
func withoutAddresses(name string) string {
	if !strings.Contains(name, "@") && !strings.Contains(name, "0x") && !strings.Contains(name, "Mock ") {
		return name
	}
	return objectAddress.ReplaceAllStringFunc(name, func(match string) string {
		if _, host, _ := strings.Cut(match, "@"); strings.ContainsAny(host, ".-") {
			return match
		}
		masked := objectAddress.ReplaceAllString(match, "$1$2$3$4$5$6$7") + "…"
		if strings.HasSuffix(match, "_") {
			masked += "_"
		}
		return masked
	})
}

// steadyNames gives each test the name that it keeps from run to run. It comes after
// retries are folded, so tests that differed only in an address stay different tests.
func steadyNames(results []flake.Result) []flake.Result {
	changed := dropRunDetails(results)
	for i, r := range results {
		results[i].Suite, results[i].Name = withoutAddresses(r.Suite), withoutAddresses(r.Name)
		changed = changed || flake.CompareResults(r, results[i]) != 0
	}
	if !changed {
		return results
	}
	return foldResults(foldResults(results, numbered), worst) // the second sorts the new names
}

// dropRunDetails gives results their steady names, except those that only such a
// detail tells apart. The results are in order, and it reports whether any changed.
func dropRunDetails(results []flake.Result) (changed bool) {
	claims := map[[2]string][]int{}
	for i, r := range results {
		if suite, name := flake.SteadyName(r.Suite, r.Name); suite != r.Suite || name != r.Name {
			claims[[2]string{suite, name}] = append(claims[[2]string{suite, name}], i)
		}
	}
	maps.DeleteFunc(claims, func(names [2]string, claimants []int) bool {
		_, taken := slices.BinarySearchFunc(results, flake.Result{Suite: names[0], Name: names[1]}, flake.CompareResults)
		return taken || len(claimants) > 1
	})
	for names, claimants := range claims {
		results[claimants[0]].Suite, results[claimants[0]].Name = names[0], names[1]
	}
	return len(claims) > 0
}
