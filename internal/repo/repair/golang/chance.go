package golang

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
)

// uses returns the test's calls of other packages' functions, and those of what it leads to.
func (p *target) uses(pattern *lazy.Regexp) (calls []*ast.CallExpr) {
	for _, function := range p.reached {
		calls = append(calls, slices.DeleteFunc(all[*ast.CallExpr](function), func(c *ast.CallExpr) bool { return !pattern.MatchString(p.imported(c.Fun)) })...)
	}
	return calls
}

// variables returns the package's variables that the test leads to, with their first values.
func (p *target) variables() (found []variable) {
	for _, function := range p.reached {
		for _, name := range all[*ast.Ident](function) {
			v := variable{p.info.Uses[name], p.values[p.info.Uses[name]]}
			if v.value != nil && !slices.Contains(found, v) {
				found = append(found, v)
			}
		}
	}
	return found
}

type variable struct {
	types.Object
	value ast.Expr
}

// seam has code call a function through a new variable of its package, and returns
// that. It takes a test of the same package to set it.
func (e *editor) seam(calls []*ast.CallExpr) string {
	function := calls[0].Fun.(*ast.SelectorExpr)
	name := e.fresh(nameOf(function.X) + function.Sel.Name)
	for _, call := range calls {
		e.replace(call.Fun, "%s", name)
	}
	decls := e.fileOf(calls[0]).Decls
	e.after(decls[len(decls)-1], "\n\n// %s is replaced in tests.\nvar %[1]s = %s", name, e.text(function))
	return name
}

// byFunction groups calls by what they call, in order.
func (s *source) byFunction(calls []*ast.CallExpr) (groups [][]*ast.CallExpr) {
	for _, call := range calls {
		if i := slices.IndexFunc(groups, func(g []*ast.CallExpr) bool { return s.imported(g[0].Fun) == s.imported(call.Fun) }); i >= 0 {
			groups[i] = append(groups[i], call)
		} else {
			groups = append(groups, []*ast.CallExpr{call})
		}
	}
	return groups
}

var (
	sharedSource = lazy.Compile(`^math/rand(?:/v2)?\.(?:Int|Uint|Float|Perm|Shuffle|Norm|Exp)`)
	seeding      = lazy.Compile(`^math/rand(?:/v2)?\.(?:Seed|NewSource|NewPCG)$`)
	clock        = lazy.Compile(`^time\.(?:Now|Since|Until)$`)
)

func (p *target) seed() (versions []*editor) {
	if p.t == "" {
		return nil
	}
	for _, seed := range p.Seeds {
		e := p.edit()
		e.pin = fmt.Sprint("the seed ", seed)
		generator := func(like ast.Expr) string {
			if strings.HasPrefix(p.imported(like), "math/rand/v2.") {
				return fmt.Sprintf("%s.New(%[1]s.NewPCG(%d, 0))", e.need(p.function, "math/rand/v2"), seed)
			}
			return fmt.Sprintf("%s.New(%[1]s.NewSource(%d))", e.need(p.function, "math/rand"), seed)
		}
		reseeded := false
		for _, call := range p.uses(seeding) {
			for _, arg := range call.Args {
				if p.info.Types[arg].Value == nil && contains(arg, func(c *ast.CallExpr) bool { return p.imported(c.Fun) != "" }) {
					e.replace(arg, "%d", seed)
					reseeded = reseeded || p.imported(call.Fun) == "math/rand.Seed"
				}
			}
		}
		for _, v := range p.variables() {
			if made, ok := v.value.(*ast.CallExpr); ok && strings.HasPrefix(p.imported(made.Fun), "math/rand") {
				if name, ok := e.reference(p.function, v); ok {
					e.swap(p.function, name, generator(made.Fun))
				}
			}
		}
		old, current := []*ast.CallExpr{}, []*ast.CallExpr{}
		for _, call := range p.uses(sharedSource) {
			if strings.Contains(p.imported(call.Fun), "/v2.") {
				current = append(current, call)
			} else {
				old = append(old, call)
			}
		}
		if len(old) > 0 && p.since("1.24") {
			e.first(p.function.Body, `%s.Setenv("GODEBUG", "randseednop=0") // or Seed does nothing`, p.t)
		}
		if len(old) > 0 && !reseeded {
			e.first(p.function.Body, "%s.Seed(%d)", e.need(p.function, "math/rand"), seed)
			e.first(p.function.Body, "%s.Cleanup(func() { %s.Seed(%s.Now().UnixNano()) }) // so that other tests are not seeded too", p.t, e.need(p.function, "math/rand"), e.need(p.function, "time"))
		}
		if len(current) > 0 { // their shared source cannot be seeded
			random := e.fresh("random")
			e.first(p.function.Body, "%s := %s", random, generator(current[0].Fun))
			p.redirect(e, current, func(call *ast.CallExpr) (string, string) {
				method := random + "." + call.Fun.(*ast.SelectorExpr).Sel.Name
				return method + "(" + p.arguments(call) + ")", method
			})
		}
		versions = append(versions, e)
	}
	return versions
}

func (s *source) arguments(call *ast.CallExpr) string {
	var texts []string
	for _, arg := range call.Args {
		texts = append(texts, s.text(arg))
	}
	return strings.Join(texts, ", ")
}

// redirect gives calls a stand-in: in the test itself as another call, and elsewhere as a function for a seam.
func (p *target) redirect(e *editor, calls []*ast.CallExpr, standIn func(*ast.CallExpr) (call, function string)) {
	var elsewhere []*ast.CallExpr
	for _, call := range calls {
		if p.function.Pos() <= call.Pos() && call.End() <= p.function.End() {
			text, _ := standIn(call)
			e.replace(call, "%s", text)
		} else {
			elsewhere = append(elsewhere, call)
		}
	}
	for _, group := range p.byFunction(elsewhere) {
		_, function := standIn(group[0])
		e.swap(p.function, e.seam(group), function)
	}
}

// bubble runs the test under package synctest. The second version lets the sleeps of
// goroutines that outlive the test end, or synctest would take them for a deadlock.
func (p *target) bubble() []*editor {
	if !p.canBubble() {
		return nil
	}
	plain, draining := p.inBubble(), p.inBubble()
	draining.first(p.function.Body, "defer %s.Sleep(%[1]s.Minute) // on the fake clock, so that its goroutines end", draining.need(p.function, "time"))
	return []*editor{plain, draining}
}

func (p *target) canBubble() bool {
	return p.t != "" && !contains(p.function, func(s *ast.SelectorExpr) bool { return nameOf(s) == p.t+".Run" || nameOf(s) == p.t+".Parallel" })
}

// inBubble puts the test on a clock that moves only when all goroutines wait.
func (p *target) inBubble() *editor {
	e := p.edit()
	e.goVersion = "1.25"
	e.first(p.function.Body, "%s.Test(%s, func(%[2]s *%s.T) {", e.need(p.function, "testing/synctest"), p.t, e.need(p.function, "testing"))
	e.after(p.function.Body, ")\n}")
	return e
}

func (p *target) freeze() (versions []*editor) {
	for _, at := range p.Instants {
		e := p.edit()
		e.pin = "the clock at " + at.Format("2006-01-02T15:04:05.999999Z")
		time, now := e.need(p.function, "time"), e.fresh("now")
		e.first(p.function.Body, "%s := %s.Date(%d, %[2]s.%[4]s, %d, %d, %d, %d, %d, %[2]s.UTC)", now, time, at.Year(), at.Month(), at.Day(), at.Hour(), at.Minute(), at.Second(), at.Nanosecond())
		stopped, calls := fmt.Sprintf("func() %s.Time { return %s }", time, now), p.uses(clock)
		p.redirect(e, calls, func(call *ast.CallExpr) (string, string) {
			switch lead := fmt.Sprintf("func(at %s.Time) %[1]s.Duration", time); p.imported(call.Fun) {
			case "time.Since":
				return now + ".Sub(" + p.arguments(call) + ")", lead + " { return " + now + ".Sub(at) }"
			case "time.Until":
				return p.arguments(call) + ".Sub(" + now + ")", lead + " { return at.Sub(" + now + ") }"
			default:
				return now, stopped
			}
		})
		used := len(calls) > 0
		for _, v := range p.variables() {
			if name, ok := e.reference(p.function, v); ok && p.imported(v.value) == "time.Now" {
				e.swap(p.function, name, stopped)
				used = true
			}
		}
		if used && p.t != "" {
			versions = append(versions, e)
		}
	}
	return versions
}

// sortResult sorts a slice of strings or numbers that the test gets from a call.
func (p *target) sortResult() (versions []*editor) {
	for _, s := range p.statements() {
		assignment, ok := s.Stmt.(*ast.AssignStmt)
		if !ok || p.info.TypeOf(assignment.Lhs[0]) == nil {
			continue
		}
		_, isCall := assignment.Rhs[0].(*ast.CallExpr)
		slice, isSlice := p.info.TypeOf(assignment.Lhs[0]).Underlying().(*types.Slice)
		if !isCall || !isSlice {
			continue
		}
		e, result := p.edit(), p.text(assignment.Lhs[0])
		if element, ok := slice.Elem().Underlying().(*types.Basic); !ok || element.Info()&types.IsOrdered == 0 {
			continue
		} else if p.since("1.21") {
			e.after(assignment, "\n%s.Sort(%s)", e.need(p.function, "slices"), result)
		} else {
			e.after(assignment, "\n%s.Slice(%s, func(i, j int) bool { return %[2]s[i] < %[2]s[j] })", e.need(p.function, "sort"), result)
		}
		versions = append(versions, e)
	}
	return versions
}

// anyOrder has testify compare slices as sets.
func (p *target) anyOrder() (versions []*editor) {
	for _, call := range all[*ast.CallExpr](p.function) {
		if method, ok := call.Fun.(*ast.SelectorExpr); ok && asserting.MatchString(nameOf(method)) && (method.Sel.Name == "Equal" || method.Sel.Name == "EqualValues") {
			e := p.edit()
			e.replace(method.Sel, "ElementsMatch")
			versions = append(versions, e)
		}
	}
	return versions
}

func (p *target) sort() (versions []*editor) {
	for _, function := range p.reached {
		for _, loop := range all[*ast.RangeStmt](function) {
			if isMap(p.info.TypeOf(loop.X)) && nameOf(loop.X) != "" && nameOf(loop.Key) != "" {
				versions = append(versions, p.sorted(loop, "ascending", "%s"), p.sorted(loop, "descending", "slices.Backward(%s)"))
			}
		}
	}
	return versions
}

// sorted has a loop over a map take its sorted keys, as a format passes them on.
func (p *target) sorted(loop *ast.RangeStmt, order, format string) *editor {
	e, key := p.edit(), nameOf(loop.Key)
	e.pin, e.goVersion = fmt.Sprintf("%s in %s order at line %d", p.text(loop.X), order, p.files.Position(loop.Pos()).Line), "1.23"
	if key == "_" {
		key = e.fresh("key")
	}
	keys := fmt.Sprintf("%s.Sorted(%s.Keys(%s))", e.need(loop, "slices"), e.need(loop, "maps"), p.text(loop.X))
	e.change(loop, loop.Key.Pos(), loop.X.End(), fmt.Sprintf("_, %s := range "+format, key, keys))
	if loop.Value != nil && nameOf(loop.Value) != "_" {
		e.first(loop.Body, "%s := %s[%s]", p.text(loop.Value), p.text(loop.X), key)
	}
	return e
}
