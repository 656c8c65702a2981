package golang

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest-ci/inquest/internal/repair"
)

// source is a package with its tests, type-checked as far as it goes without its
// imports. That tells its own maps, variables and functions, and needs no build.
type source struct {
	files     *token.FileSet
	info      *types.Info
	functions map[types.Object]*ast.FuncDecl
}

type importer func(path string) (*types.Package, error)

func (i importer) Import(path string) (*types.Package, error) { return i(path) }

// packageName is that which an import path usually has.
var packageName = regexp.MustCompile(`([^/]*?)(?:[./]v\d+)?$`)

func parse(p *pkg) *source {
	s := &source{files: token.NewFileSet(), functions: map[types.Object]*ast.FuncDecl{}, info: &types.Info{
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
			for _, declaration := range file.Decls {
				if function, ok := declaration.(*ast.FuncDecl); ok && function.Body != nil {
					s.functions[s.info.Defs[function.Name]] = function
				}
			}
		}
	}
	return s
}

// Read takes a race from the detector's report, and all else from the source of the
// test and of what it calls in its own package.
func (r *Runner) Read(_ context.Context, unit repair.Unit, output string) ([]repair.Site, error) {
	const deepest = 3
	s, sites := parse(r.packageOf(unit)), r.raceSites(output)
	var level []*ast.FuncDecl
	for _, function := range s.functions {
		if function.Recv == nil && function.Name.Name == unit.Name {
			level = append(level, function)
		}
	}
	seen := map[*ast.FuncDecl]bool{}
	for depth := 0; depth <= deepest; depth++ {
		var next []*ast.FuncDecl
		for _, function := range level {
			if seen[function] {
				continue
			}
			seen[function] = true
			found, callees := s.read(function)
			for _, site := range found {
				site.File, site.Depth = r.relative(site.File), depth
				sites = append(sites, site)
			}
			next = append(next, callees...)
		}
		level = next
	}
	return sites, nil
}

var (
	raceAccess = regexp.MustCompile(`(?m)^(?:Previous )?(?i:(?:atomic )?(read|write)) at 0x.*\n((?: .*\n)+)`)
	stackLine  = regexp.MustCompile(`(?m)^\s+(.+\.go):(\d+)`)
)

// raceSites returns, for each access of the first race, its innermost line and its
// outermost that are the project's own.
func (r *Runner) raceSites(output string) (sites []repair.Site) {
	for _, access := range raceAccess.FindAllStringSubmatch(output, 2) {
		frames := slices.DeleteFunc(stackLine.FindAllStringSubmatch(access[2], -1), func(frame []string) bool { return !filepath.IsLocal(r.relative(frame[1])) })
		for i, frame := range frames {
			line, _ := strconv.Atoi(frame[2]) // it is digits
			if i == 0 || i == len(frames)-1 {
				sites = append(sites, repair.Site{Category: repair.DataRace, File: r.relative(frame[1]), Line: line, Depth: -1, What: "leads to the racing " + strings.ToLower(access[1])})
			}
		}
	}
	return sites
}
