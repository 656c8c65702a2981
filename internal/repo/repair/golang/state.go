package golang

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/repo/repair"
)

// eachCulprit edits each that has a *testing.T.
func (p *target) eachCulprit(edit func(e *editor, c repair.Culprit, test *ast.FuncDecl, t string)) *editor {
	e := p.edit()
	for _, c := range p.Culprits {
		if test := p.test(c.Unit.Name); test != nil && tester(test.Type) != "" {
			edit(e, c, test, tester(test.Type))
		}
	}
	return e
}

// touched is a variable that a test may leave changed.
type touched struct {
	// object is nil for another package's variable, which has a path instead.
	object     types.Object
	path, name string
	// inPlace means that what it holds or points to may change, and not only the variable.
	inPlace bool
	use     repair.Use
}

// touches returns the variables with which a function and its callees do at least so much.
func (s *source) touches(test *ast.FuncDecl, least repair.Use) (found []touched) {
	note := func(t touched, node ast.Node, stack []ast.Node) {
		assignment, assigned := stack[len(stack)-1].(*ast.AssignStmt)
		t.use, t.inPlace = useOf(node, stack), !assigned || !slices.Contains(assignment.Lhs, node.(ast.Expr))
		if i := slices.IndexFunc(found, func(old touched) bool { return old.object == t.object && old.name == t.name }); t.use >= least && i < 0 {
			found = append(found, t)
		} else if t.use >= least {
			found[i].inPlace, found[i].use = found[i].inPlace || t.inPlace, max(found[i].use, t.use)
		}
	}
	for _, function := range s.reach(test) {
		ast.PreorderStack(function.Body, nil, func(node ast.Node, stack []ast.Node) bool {
			name, _ := node.(*ast.Ident)
			selector, _ := node.(*ast.SelectorExpr)
			if selector != nil && s.imported(selector) != "" {
				name = selector.Sel
			}
			switch v := s.info.Uses[name]; {
			case isPackageVariable(v):
				note(touched{object: v, name: v.Name()}, node, stack)
			case name != nil && selector != nil && useOf(node, stack) == repair.Changes:
				note(touched{path: strings.TrimSuffix(s.imported(selector), "."+name.Name), name: name.Name}, node, stack)
			}
			return name == nil
		})
	}
	return found
}

// restore puts back what the culprits assign to; failing that, also what they hand on.
func (p *target) restore() (versions []*editor) {
	for _, use := range []repair.Use{repair.Changes, repair.Shares} {
		versions = append(versions, p.eachCulprit(func(e *editor, _ repair.Culprit, test *ast.FuncDecl, t string) {
			var saving, restoring []string
			for _, v := range p.touches(test, use) {
				if save, restore := p.undoing(e, test, v); save != "" || restore != "" {
					saving, restoring = append(saving, save), append(restoring, restore)
				}
			}
			if len(restoring) > 0 {
				e.first(test.Body, "%s%s.Cleanup(func() { %s })", strings.Join(saving, ""), t, strings.Join(restoring, "; "))
			}
		}))
	}
	return versions
}

// undoing returns what to do before a test, and what after it, to undo its changes to a variable.
func (p *target) undoing(e *editor, test *ast.FuncDecl, v touched) (save, restore string) {
	name, reachable, kind := "", true, types.Type(nil)
	if v.object == nil {
		name = e.need(test, v.path) + "." + v.name
	} else if name, reachable = e.reference(test, v.object); v.inPlace {
		kind = v.object.Type().Underlying()
	}
	if !reachable {
		return "", ""
	}
	if declared := p.declared[v.object]; declared != nil && strings.HasPrefix(p.imported(declared), "sync.") {
		if p.imported(declared) == "sync.Once" || p.imported(declared) == "sync.Map" { // which may not be copied
			return "", name + " = " + e.need(test, "sync") + strings.TrimPrefix(p.imported(declared), "sync") + "{}"
		}
		return "", ""
	}
	saved := savedName(v.name)
	switch kind := kind.(type) {
	case *types.Map:
		if p.since("1.21") {
			return fmt.Sprintf("%s := %s.Clone(%s)\n", saved, e.need(test, "maps"), name), name + " = " + saved
		}
		spelled := types.TypeString(kind, func(owner *types.Package) string {
			return strings.TrimPrefix(owner.Name(), e.fileOf(test).Name.Name)
		})
		return fmt.Sprintf("%s := %s{}\nfor key, value := range %s {\n%[1]s[key] = value\n}\n", saved, spelled, name), name + " = " + saved
	case *types.Slice:
		return fmt.Sprintf("%s := append(%s[:0:0], %[2]s...)\n", saved, name), name + " = " + saved
	case *types.Pointer:
		if p.values[v.object] != nil { // so it is not nil
			return fmt.Sprintf("%s, %[1]sValue := %s, *%[2]s\n", saved, name), fmt.Sprintf("%s, *%s = %[2]s, %[2]sValue", name, saved)
		}
	case *types.Basic:
		if v.use != repair.Changes && kind.Kind() == types.Invalid {
			return "", ""
		}
	}
	return saved + " := " + name + "\n", name + " = " + saved
}

func savedName(variable string) string {
	name := []rune(variable[strings.LastIndex(variable, ".")+1:])
	return "saved" + strings.ToUpper(string(name[:1])) + string(name[1:])
}

// setUp begins a brittle test with what it has been getting from another.
func (p *target) setUp() (versions []*editor) {
	for _, unit := range p.Needs {
		other := p.test(unit.Name)
		if other == nil || p.fileOf(other) != p.fileOf(p.function) {
			continue
		}
		for _, step := range other.Body.List {
			if _, assigns := step.(*ast.AssignStmt); assigns || callIn(step) != nil && !isAssertion(step, []ast.Node{other, other.Body}) {
				e := p.edit()
				e.first(p.function.Body, "%s", p.text(step))
				versions = append(versions, e)
			}
		}
	}
	return versions
}

func (p *target) restoreSurroundings() []*editor {
	return []*editor{p.eachCulprit(func(e *editor, _ repair.Culprit, test *ast.FuncDecl, t string) {
		var lines []string
		for _, function := range p.reach(test) {
			for _, call := range all[*ast.CallExpr](function) {
				line := ""
				switch name := p.imported(call.Fun); {
				case name == "os.Chdir" && p.since("1.24"):
					line = t + `.Chdir(".") // which is restored when the test ends`
				case name == "os.Chdir":
					line = fmt.Sprintf("if dir, err := %s.Getwd(); err == nil {\n%s.Cleanup(func() { _ = %[1]s.Chdir(dir) })\n}", e.need(test, "os"), t)
				case (name == "os.Setenv" || name == "os.Unsetenv") && len(call.Args) > 0 && p.info.Types[call.Args[0]].Value != nil:
					line = fmt.Sprintf("%s.Setenv(%s, %s.Getenv(%[2]s)) // which is restored when the test ends", t, p.info.Types[call.Args[0]].Value.ExactString(), e.need(test, "os"))
				case name == "os.Setenv" || name == "os.Unsetenv" || name == "os.Clearenv":
					line = fmt.Sprintf("environment := %s.Environ()\n%s.Cleanup(func() {\n%[1]s.Clearenv()\nfor _, variable := range environment {\n"+
						"name, value, _ := %[3]s.Cut(variable, \"=\")\n_ = %[1]s.Setenv(name, value)\n}\n})", e.need(test, "os"), t, e.need(test, "strings"))
				}
				if line != "" && !slices.Contains(lines, line) {
					lines = append(lines, line)
				}
			}
		}
		if len(lines) > 0 {
			e.first(test.Body, "%s", strings.Join(lines, "\n"))
		}
	})}
}

func (p *target) removeFiles() []*editor {
	return []*editor{p.eachCulprit(func(e *editor, c repair.Culprit, test *ast.FuncDecl, t string) {
		var paths []string
		for _, file := range c.Files {
			if name, ok := strings.CutPrefix(file, p.folder+"/"); ok || p.folder == "." {
				paths = append(paths, fmt.Sprintf("%q", strings.TrimSuffix(name, "/")))
			}
		}
		for _, name := range c.TemporaryFiles {
			paths = append(paths, fmt.Sprintf("%s.Join(%s.TempDir(), %q)", e.need(test, "path/filepath"), e.need(test, "os"), strings.TrimSuffix(name, "/")))
		}
		for _, path := range paths {
			// In the user's own checkout, something of theirs may have that name.
			e.first(test.Body, "if _, err := %s.Lstat(%s); %[1]s.IsNotExist(err) {\n%[3]s.Cleanup(func() { _ = %[1]s.RemoveAll(%[2]s) })\n}", e.need(test, "os"), path, t)
		}
	})}
}
