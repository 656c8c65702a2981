package golang

import (
	"context"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/repo/repair"
)

// tellingCalls are the standard library's that can make a test flaky.
var tellingCalls = []struct {
	name *lazy.Regexp
	repair.Site
}{
	{lazy.Compile(`^(?:math/rand(?:/v2)?\.(?:Int|Uint|Float|Perm|Shuffle|Norm|Exp|Read|N$)|crypto/rand\.)`), repair.Site{Cause: repair.Randomness}},
	{clock, repair.Site{Cause: repair.LiveClock}},
	{lazy.Compile(`^time\.(?:Sleep|NewTicker|Tick)$`), repair.Site{Cause: repair.FixedSleep}},
	{lazy.Compile(`^maps\.(?:Keys|Values|All)$`), repair.Site{Cause: repair.Unordered}},
	{lazy.Compile(`^os\.(?:Setenv|Unsetenv|Clearenv)$`), repair.Site{Cause: repair.Ambient, State: "environment", Use: repair.Changes}},
	{lazy.Compile(`^os\.(?:Getenv|LookupEnv|Environ|ExpandEnv)$`), repair.Site{Cause: repair.Ambient, State: "environment"}},
	{lazy.Compile(`^(?:os|io/ioutil)\.(?:Chdir|Create|WriteFile|Mkdir|MkdirAll|OpenFile|Remove|RemoveAll|Rename)$`), repair.Site{Cause: repair.Ambient, State: "files", Use: repair.Changes}},
	{lazy.Compile(`^(?:os|io/ioutil)\.(?:Getwd|Open|ReadFile|ReadDir|Stat)$`), repair.Site{Cause: repair.Ambient, State: "files"}},
}

// Read takes a race from the detector's report, and all else from the source of the
// test and of what it calls in its own package.
func (r *Runner) Read(_ context.Context, unit repair.Unit, output string) ([]repair.Site, error) {
	owner := r.packageOf(unit)
	s, sites := parse(owner), r.raceSites(output)
	for depth, level := range s.levels(s.test(unit.Name)) {
		for _, function := range level {
			for _, site := range s.read(function) {
				site.File, site.Depth = r.relative(site.File), depth
				site.UsesProduct = site.End > 0 && s.usesProduct(function, owner.Module.Path)
				sites = append(sites, site)
			}
		}
	}
	return sites, nil
}

// usesProduct reports whether a function names a package of the module, a variable of its package, or anything that is not declared in a test file.
func (s *source) usesProduct(function *ast.FuncDecl, module string) bool {
	return contains(function, func(name *ast.Ident) bool {
		used := s.info.Uses[name]
		if imported, ok := used.(*types.PkgName); ok {
			return strings.HasPrefix(imported.Imported().Path()+"/", module+"/")
		}
		return isPackageVariable(used) || used != nil && used.Pos().IsValid() && !isTestFile(s.files.Position(used.Pos()).Filename)
	})
}

// reader reads one function.
type reader struct {
	*source
	sites []repair.Site
	// waits means that the function does something to wait for a goroutine.
	waits bool
}

// read returns a function's sites.
func (s *source) read(function *ast.FuncDecl) []repair.Site {
	r := &reader{source: s}
	r.add(function, repair.Site{End: s.files.Position(function.End()).Line}, "")
	ast.PreorderStack(function.Body, nil, func(node ast.Node, stack []ast.Node) bool {
		r.visit(node, stack)
		return true
	})
	return slices.DeleteFunc(r.sites, func(site repair.Site) bool { return site.Cause == repair.Unjoined && r.waits })
}

func (r *reader) add(node ast.Node, site repair.Site, what string) {
	at := r.files.Position(node.Pos())
	site.File, site.Line, site.What = at.Filename, at.Line, what
	r.sites = append(r.sites, site)
}

func (r *reader) visit(node ast.Node, stack []ast.Node) {
	switch node := node.(type) {
	case *ast.GoStmt:
		r.add(node, repair.Site{Cause: repair.Unjoined}, "starts a goroutine that nothing here waits for")
	case *ast.UnaryExpr:
		r.waits = r.waits || node.Op == token.ARROW
		if _, alone := stack[len(stack)-2].(*ast.BlockStmt); alone && isTimer(stack[len(stack)-1]) {
			r.add(node, repair.Site{Cause: repair.FixedSleep}, "waits on time.After")
		}
	case *ast.RangeStmt:
		if isMap(r.info.TypeOf(node.X)) {
			r.add(node, repair.Site{Cause: repair.Unordered}, "ranges over a map")
		}
	case *ast.SelectorExpr:
		r.visitSelector(node, stack)
	case *ast.Ident:
		r.visitName(node, stack)
	}
}

func (r *reader) visitSelector(selector *ast.SelectorExpr, stack []ast.Node) {
	r.waits = r.waits || selector.Sel.Name == "Wait"
	name, written := r.imported(selector), nameOf(selector)
	if name == "" {
		return
	}
	for _, call := range tellingCalls {
		if !call.name.MatchString(name) {
			continue
		}
		if call.Cause == repair.LiveClock && slices.ContainsFunc(stack, seeds) {
			r.add(selector, repair.Site{Cause: repair.Randomness}, "seeds with "+written)
			continue
		}
		r.waits = r.waits || call.Cause == repair.FixedSleep
		r.add(selector, call.Site, "calls "+written)
	}
	if r.info.Uses[selector.Sel] == nil && useOf(selector, stack) == repair.Changes { // another package's variable
		r.add(selector, repair.Site{Cause: repair.SharedState, State: name, Use: repair.Changes}, "changes "+written)
	}
}

// seeds reports whether a node is a call that seeds a random generator.
func seeds(node ast.Node) bool {
	call, ok := node.(*ast.CallExpr)
	if !ok {
		return false
	}
	selector, ok := call.Fun.(*ast.SelectorExpr)
	return ok && slices.Contains([]string{"Seed", "NewSource", "NewPCG"}, selector.Sel.Name)
}

func (r *reader) visitName(name *ast.Ident, stack []ast.Node) {
	object := r.info.Uses[name]
	if !isPackageVariable(object) {
		return
	}
	use := useOf(name, stack)
	r.add(name, repair.Site{Cause: repair.SharedState, State: name.Name, Use: use}, []string{"reads ", "hands on ", "changes "}[use]+name.Name)
	if value := r.values[object]; r.imported(value) == "time.Now" {
		r.add(name, repair.Site{Cause: repair.LiveClock}, "calls time.Now as "+name.Name)
	} else if made, ok := value.(*ast.CallExpr); ok && strings.HasPrefix(r.imported(made.Fun), "math/rand") {
		r.add(name, repair.Site{Cause: repair.Randomness}, "draws from "+name.Name)
	}
}

func isPackageVariable(object types.Object) bool {
	v, ok := object.(*types.Var)
	return ok && v.Pkg() != nil && v.Parent() == v.Pkg().Scope()
}

// useOf says what is done with a variable, or with a part of it.
func useOf(node ast.Node, stack []ast.Node) repair.Use {
	up := func() repair.Use { return useOf(stack[len(stack)-1], stack[:len(stack)-1]) }
	switch parent := stack[len(stack)-1].(type) {
	case *ast.SelectorExpr, *ast.StarExpr, *ast.ParenExpr:
		return up()
	case *ast.IndexExpr:
		if parent.X == node {
			return up()
		}
	case *ast.IncDecStmt:
		return repair.Changes
	case *ast.AssignStmt:
		if slices.ContainsFunc(parent.Lhs, func(left ast.Expr) bool { return left == node }) {
			return repair.Changes
		}
		if parent.Tok == token.ASSIGN || parent.Tok == token.DEFINE {
			return repair.Shares
		}
	case *ast.CallExpr:
		if builtin, ok := parent.Fun.(*ast.Ident); ok && (builtin.Name == "delete" || builtin.Name == "clear") && parent.Args[0] == node {
			return repair.Changes
		}
		return repair.Shares
	case *ast.UnaryExpr:
		if parent.Op == token.AND {
			return repair.Shares
		}
	}
	return repair.Reads
}

// isMap also knows a type parameter that can only be a map.
func isMap(t types.Type) bool {
	if t == nil {
		return false
	}
	switch t := t.Underlying().(type) {
	case *types.Map:
		return true
	case *types.Interface:
		return t.NumEmbeddeds() == 1 && isMap(t.EmbeddedType(0))
	case *types.Union:
		return isMap(t.Term(0).Type())
	default:
		return false
	}
}
