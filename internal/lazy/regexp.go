// Package lazy puts off compiling a pattern until it is used. Inquest has hundreds, and a command uses few.
package lazy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Regexp has the methods of the same name in package regexp. It is safe for concurrent use.
type Regexp struct {
	compiled func() *regexp.Regexp
	needs    []string
}

// Compile returns a pattern that is part of the program. If it is wrong, its first use panics, and so does every test.
func Compile(pattern string) *Regexp {
	r := &Regexp{compiled: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
	if testing.Testing() {
		r.compiled()
	}
	return r
}

// Needing names texts of which each match has at least one. A string with none of them is
// spared the pattern, which is far slower than the search. In tests, a match without one panics.
func (r *Regexp) Needing(oneOf ...string) *Regexp {
	r.needs = oneOf
	return r
}

var matchesNothing = regexp.MustCompile(`^[^\s\S]`)

// on returns the pattern to run on a string.
func (r *Regexp) on(s string) *regexp.Regexp {
	if r.needs == nil || slices.ContainsFunc(r.needs, func(need string) bool { return strings.Contains(s, need) }) {
		return r.compiled()
	}
	if testing.Testing() && r.compiled().MatchString(s) {
		panic(fmt.Sprintf("%s matches %q, which has none of %q", r.compiled(), s, r.needs))
	}
	return matchesNothing
}

func (r *Regexp) Match(b []byte) bool { return r.compiled().Match(b) }

func (r *Regexp) MatchString(s string) bool { return r.on(s).MatchString(s) }

func (r *Regexp) Find(b []byte) []byte { return r.compiled().Find(b) }

func (r *Regexp) FindAll(b []byte, n int) [][]byte { return r.compiled().FindAll(b, n) }

func (r *Regexp) FindSubmatch(b []byte) [][]byte { return r.compiled().FindSubmatch(b) }

func (r *Regexp) FindString(s string) string { return r.on(s).FindString(s) }

func (r *Regexp) FindStringIndex(s string) []int { return r.on(s).FindStringIndex(s) }

func (r *Regexp) FindStringSubmatch(s string) []string { return r.on(s).FindStringSubmatch(s) }

func (r *Regexp) FindStringSubmatchIndex(s string) []int {
	return r.on(s).FindStringSubmatchIndex(s)
}

func (r *Regexp) FindAllString(s string, n int) []string { return r.on(s).FindAllString(s, n) }

func (r *Regexp) FindAllStringIndex(s string, n int) [][]int {
	return r.on(s).FindAllStringIndex(s, n)
}

func (r *Regexp) FindAllStringSubmatch(s string, n int) [][]string {
	return r.on(s).FindAllStringSubmatch(s, n)
}

func (r *Regexp) FindAllStringSubmatchIndex(s string, n int) [][]int {
	return r.on(s).FindAllStringSubmatchIndex(s, n)
}

func (r *Regexp) ReplaceAllString(s, with string) string {
	return r.on(s).ReplaceAllString(s, with)
}

func (r *Regexp) ReplaceAllLiteralString(s, with string) string {
	return r.on(s).ReplaceAllLiteralString(s, with)
}

func (r *Regexp) ReplaceAllStringFunc(s string, with func(string) string) string {
	return r.on(s).ReplaceAllStringFunc(s, with)
}

func (r *Regexp) Split(s string, n int) []string { return r.on(s).Split(s, n) }

func (r *Regexp) ExpandString(to []byte, template, s string, match []int) []byte {
	return r.compiled().ExpandString(to, template, s, match)
}

func (r *Regexp) ReplaceAll(b, with []byte) []byte { return r.compiled().ReplaceAll(b, with) }
