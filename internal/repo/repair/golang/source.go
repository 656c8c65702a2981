package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
)

// source is a package with its tests, type-checked as far as it goes without its
// imports. That tells its own maps, variables and functions, and needs no build.
type source struct {
	files     *token.FileSet
	info      *types.Info
	trees     []*ast.File
	functions map[types.Object]*ast.FuncDecl
	// values and declared have the first value and the type, as written, of the package's variables.
	values, declared map[types.Object]ast.Expr
}

type importer func(path string) (*types.Package, error)

func (i importer) Import(path string) (*types.Package, error) { return i(path) }

func parse(p *pkg) *source {
	s := &source{files: token.NewFileSet(), functions: map[types.Object]*ast.FuncDecl{}, values: map[types.Object]ast.Expr{}, declared: map[types.Object]ast.Expr{}, info: &types.Info{
		Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}, Types: map[ast.Expr]types.TypeAndValue{},
	}}
	var own *types.Package
	config := types.Config{Error: func(error) {}, Importer: importer(func(path string) (*types.Package, error) {
		if path == p.ImportPath && own != nil {
			return own, nil
		}
		empty := types.NewPackage(path, packageName.FindStringSubmatch(path)[1])
		empty.MarkComplete()
		return empty, nil
	})}
	for _, names := range [][]string{slices.Concat(p.GoFiles, p.TestGoFiles), p.XTestGoFiles} {
		var files []*ast.File
		for _, name := range names {
			if file, err := parser.ParseFile(s.files, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution); err == nil {
				files = append(files, file)
			}
		}
		own, _ = config.Check(p.ImportPath, s.files, files, s.info) // each use of an import is an error
		for _, file := range files {
			s.index(file)
		}
	}
	return s
}

func (s *source) index(file *ast.File) {
	s.trees = append(s.trees, file)
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok {
			if function.Body != nil {
				s.functions[s.info.Defs[function.Name]] = function
			}
			continue
		}
		for _, spec := range all[*ast.ValueSpec](declaration) {
			for i, name := range spec.Names {
				if s.declared[s.info.Defs[name]] = spec.Type; i < len(spec.Values) {
					s.values[s.info.Defs[name]] = spec.Values[i]
				}
			}
		}
	}
	delete(s.values, nil)
	delete(s.declared, nil)
}

// test returns the function of a top-level test, or nil.
func (s *source) test(name string) *ast.FuncDecl {
	for _, function := range s.functions {
		if function.Recv == nil && function.Name.Name == name {
			return function
		}
	}
	return nil
}

// levels returns a function, then those of its package that it names, and so on.
func (s *source) levels(function *ast.FuncDecl) (levels [][]*ast.FuncDecl) {
	const deepest = 3
	seen := map[*ast.FuncDecl]bool{nil: true, function: true}
	for level := []*ast.FuncDecl{function}; function != nil && len(levels) <= deepest; {
		var next []*ast.FuncDecl
		for _, caller := range level {
			for _, name := range all[*ast.Ident](caller.Body) {
				if callee, ok := s.info.Uses[name].(*types.Func); ok && !seen[s.functions[callee.Origin()]] {
					next, seen[s.functions[callee.Origin()]] = append(next, s.functions[callee.Origin()]), true
				}
			}
		}
		levels, level = append(levels, level), next
	}
	return levels
}

func (s *source) reach(function *ast.FuncDecl) []*ast.FuncDecl {
	return slices.Concat(s.levels(function)...)
}

// imported returns the full name of something of another package, such as "math/rand.Intn".
func (s *source) imported(node ast.Expr) string {
	if selector, ok := node.(*ast.SelectorExpr); ok {
		left, _ := selector.X.(*ast.Ident)
		if from, ok := s.info.Uses[left].(*types.PkgName); ok {
			return from.Imported().Path() + "." + selector.Sel.Name
		}
	}
	return ""
}

func (s *source) fileOf(node ast.Node) *ast.File {
	return s.trees[slices.IndexFunc(s.trees, func(f *ast.File) bool { return f.FileStart <= node.Pos() && node.Pos() <= f.FileEnd })]
}

func (s *source) path(node ast.Node) string { return s.files.File(node.Pos()).Name() }

func (s *source) inTests(node ast.Node) bool { return isTestFile(s.path(node)) }

func isTestFile(name string) bool { return strings.HasSuffix(name, "_test.go") }

// text returns a node as Go source.
func (s *source) text(node ast.Node) string { return printed(s.files, node) }
