package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/inquest-ci/inquest/internal/app"
	"github.com/inquest-ci/inquest/internal/logic/action"
	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/internal/testenv"
	"github.com/inquest-ci/inquest/internal/ui/cli"
	"github.com/inquest-ci/inquest/internal/ui/cli/ci"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/workflows"
)

var promise = flag.Bool("promise", false, "add what is new to the files in testdata/promises")

// promises are facts that a program may rely on, one to a line.
type promises map[string]bool

func (p promises) add(format string, args ...any) {
	p[strings.TrimSpace(fmt.Sprintf(format, args...))] = true
}

func (p promises) String() string { return strings.Join(slices.Sorted(maps.Keys(p)), "\n") + "\n" }

// compare returns the lines of a file that no longer hold, and the facts that it lacks.
func (p promises) compare(file string) (broken, fresh []string) {
	unlisted := maps.Clone(p)
	for line := range strings.Lines(file) {
		if line = strings.TrimSpace(line); line != "" && !p[line] {
			broken = append(broken, line)
		}
		delete(unlisted, line)
	}
	return broken, slices.Sorted(maps.Keys(unlisted))
}

// keep holds the facts to a file. No flag takes a line out of that.
func (p promises) keep(t *testing.T, name string) {
	t.Helper()
	path := filepath.Join("testdata", "promises", name+".txt")
	file, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	switch broken, fresh := p.compare(string(file)); {
	case len(broken) > 0:
		t.Errorf("programs rely on these lines of %s, which no longer hold:\n%s", path, strings.Join(broken, "\n"))
	case *promise:
		must(0, os.WriteFile(path, []byte(p.String()), 0o600))
	case len(fresh) > 0:
		t.Errorf("these would have to stay for ever; if they should, run make generate:\n%s", strings.Join(fresh, "\n"))
	}
}

func TestALostOrChangedPromiseIsTold(t *testing.T) {
	broken, fresh := promises{"kept": true, "--limit string": true}.compare("kept\r\n--limit int\n")
	if got := fmt.Sprint(broken, fresh); got != "[--limit int] [--limit string]" {
		t.Errorf("got %s", got)
	}
}

// commands returns every command of both programs.
func commands() []*cobra.Command {
	all := []*cobra.Command{cli.Root(&console.Console{Getenv: app.NoVariables}), ci.Root(&console.Console{Getenv: app.NoVariables})}
	for i := 0; i < len(all); i++ {
		all[i].InitDefaultVersionFlag()
		all = append(all, all[i].Commands()...)
	}
	return all
}

func TestPromisedCommandsAndFlags(t *testing.T) {
	p := promises{}
	for _, cmd := range commands() {
		p.add("%s", cmd.CommandPath())
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if p.add("%s --%s %s %s", cmd.CommandPath(), f.Name, f.Value.Type(), f.DefValue); f.Shorthand != "" {
				p.add("%s -%s is --%s", cmd.CommandPath(), f.Shorthand, f.Name)
			}
			if f.NoOptDefVal != "" && f.Value.Type() != "bool" {
				p.add("%s --%s needs no value", cmd.CommandPath(), f.Name)
			}
		})
	}
	p.keep(t, "commands")
}

// builtProgram returns the bytes of inquest, as a user would build it.
var builtProgram = sync.OnceValue(func() []byte {
	dir := must(os.MkdirTemp("", "inquest-built-"))
	defer os.RemoveAll(dir)
	must(exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s", "-o", filepath.Join(dir, "inquest"), ".").Output())
	return must(os.ReadFile(filepath.Join(dir, "inquest")))
})

// documented returns the names of some form that the user docs show as code.
func documented(form string) (names []string) {
	for _, page := range append(must(filepath.Glob("../../docs/*.md")), "../../README.md") {
		if name := filepath.Base(page); name != "architecture.md" && name != "contributing.md" {
			for _, match := range regexp.MustCompile("`("+form+")`").FindAllStringSubmatch(string(must(os.ReadFile(page))), -1) {
				names = append(names, match[1])
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// TestPromisedWords is of the names that the docs show and the program holds: its variables, and fixed
// words such as reasons, causes and metrics. A word of one part would be found in any program.
func TestPromisedWords(t *testing.T) {
	testenv.Program(t, "go", "Go")
	p := promises{}
	for _, word := range documented(`INQUEST_[A-Z0-9_]+|[a-z]+(?:_[a-z]+)+`) {
		if bytes.Contains(builtProgram(), []byte(word)) {
			p.add("%s", word)
		}
	}
	var action struct{ Inputs map[string]any }
	must(0, yaml.Unmarshal(must(os.ReadFile("../../deploy/action/action.yml")), &action))
	for name := range action.Inputs {
		p.add("the Action's input %s", name)
	}
	p.keep(t, "words")
}

func TestPromisedGoAPI(t *testing.T) {
	p := promises{}
	for _, path := range must(filepath.Glob("../../starter/*.go")) {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file := must(parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution))
		ast.FileExports(file)
		ast.Inspect(file, p.addDeclaration)
	}
	p.keep(t, "starter")
}

func (p promises) addDeclaration(node ast.Node) (descend bool) {
	switch node := node.(type) {
	case *ast.FuncDecl:
		name := node.Name.Name
		if node.Recv != nil {
			name = types.ExprString(node.Recv.List[0].Type) + "." + name
		}
		p.add("%s %s", name, types.ExprString(node.Type))
	case *ast.ValueSpec:
		for i, name := range node.Names {
			p.add("%s = %s", name, types.ExprString(node.Values[i]))
		}
	case *ast.TypeSpec:
		structure, ok := node.Type.(*ast.StructType)
		if !ok {
			p.add("%s is %s", node.Name, types.ExprString(node.Type))
			break
		}
		for _, field := range structure.Fields.List {
			for _, name := range field.Names {
				if p.add("%s.%s %s", node.Name, name, types.ExprString(field.Type)); field.Tag != nil {
					p.add("%s.%s %s", node.Name, name, field.Tag.Value)
				}
			}
		}
	default:
		return true
	}
	return false
}

// schema is as much of JSON Schema as Inquest uses.
type schema struct {
	Ref        string `json:"$ref"`
	Type       any
	Format     string
	Items      *schema
	Properties map[string]schema
	Required   []string
	Enum       []any
	Default    any
}

func (s schema) String() string {
	switch {
	case s.Ref != "":
		return filepath.Base(s.Ref)
	case s.Items != nil:
		return "[]" + s.Items.String()
	default:
		return strings.TrimSpace(fmt.Sprint(s.Type, " ", s.Format))
	}
}

// addSchema has one line for all that a request must have, so that demanding more breaks it.
func (p promises) addSchema(name string, s schema, inRequest bool) {
	for field, property := range s.Properties {
		p.addValue(name+"."+field, property)
		if nested := *cmp.Or(property.Items, &property); nested.Properties != nil {
			p.addSchema(name+"."+field, nested, inRequest)
		}
		if !inRequest && slices.Contains(s.Required, field) {
			p.add("%s.%s is always there", name, field)
		}
	}
	if inRequest {
		p.add("%s needs only %s", name, slices.Sorted(slices.Values(s.Required)))
	}
}

func (p promises) addValue(name string, s schema) {
	p.add("%s %s", name, s)
	if s.Default != nil {
		p.add("%s is by default %v", name, s.Default)
	}
	for _, value := range s.Enum {
		p.add("%s may be %v", name, value)
	}
}

func recode[T any](value any) (decoded T) {
	must(0, json.Unmarshal(must(json.Marshal(value)), &decoded))
	return decoded
}

type operation struct {
	OperationID string
	Security    []map[string][]string
	Parameters  []struct {
		Name, In string
		Required bool
		Schema   schema
	}
	RequestBody content
	Responses   map[string]content
}

type content struct {
	Content map[string]struct{ Schema schema }
}

// The api package's tests hold the document to the routes.
func TestPromisedRoutes(t *testing.T) {
	document := recode[struct {
		Paths      map[string]map[string]operation
		Components struct{ Schemas map[string]schema }
	}](json.RawMessage(must(os.ReadFile("../../docs/openapi.json"))))
	p, requests := promises{}, []schema{}
	for path, methods := range document.Paths {
		for method, op := range methods {
			p.add("%s is %s %s", op.OperationID, strings.ToUpper(method), path)
			requests = append(requests, p.addOperation(op)...)
		}
	}
	inRequest := map[string]bool{}
	for i := 0; i < len(requests); i++ {
		if s := requests[i]; s.Items != nil {
			requests = append(requests, *s.Items)
		} else if s.Ref != "" && !inRequest[s.String()] {
			inRequest[s.String()] = true
			requests = slices.AppendSeq(requests, maps.Values(document.Components.Schemas[s.String()].Properties))
		}
	}
	for name, s := range document.Components.Schemas {
		p.addSchema(name, s, inRequest[name])
	}
	p.keep(t, "routes")
}

func (p promises) addOperation(op operation) (requests []schema) {
	var needed []string
	for _, parameter := range op.Parameters {
		if p.addValue(op.OperationID+" "+parameter.In+" "+parameter.Name, parameter.Schema); parameter.Required {
			needed = append(needed, parameter.Name)
		}
	}
	p.add("%s needs only %s", op.OperationID, slices.Sorted(slices.Values(needed)))
	for _, alternative := range op.Security {
		if scopes, ok := alternative["bearer"]; ok {
			p.add("%s admits %s", op.OperationID, scopes)
		}
	}
	for kind, body := range op.RequestBody.Content {
		p.add("%s takes %s %s", op.OperationID, kind, body.Schema)
		requests = append(requests, body.Schema)
	}
	for status, reply := range op.Responses {
		if len(reply.Content) == 0 {
			p.add("%s answers %s", op.OperationID, status)
		}
		for kind, body := range reply.Content {
			p.add("%s answers %s %s %s", op.OperationID, status, kind, body.Schema)
		}
	}
	return requests
}

// TestPromisedMessages is of what passes by neither a route nor starter.
func TestPromisedMessages(t *testing.T) {
	p, registry := promises{}, huma.NewMapRegistry("#/", huma.DefaultSchemaNamer)
	for name, message := range map[string]any{
		"the workflow " + launch.UpkeepWorkflow + " takes": launch.UpkeepRequest{}, "the workflow " + launch.UpkeepWorkflow + " gives": launch.UpkeepResult{},
		"a webhook gets": action.Alert{}, "an exported investigation is": investigation.Archived{}, "an exported verdict is": investigation.ArchivedVerdict{},
	} {
		p.add("%s %s", name, recode[schema](registry.Schema(reflect.TypeOf(message), true, "")))
	}
	for name, s := range registry.Map() {
		p.addSchema(name, recode[schema](s), name == "UpkeepRequest")
	}
	for _, job := range []string{launch.SyncQuarantine, launch.ApplyRetention, launch.ExportVerdicts} {
		p.add("UpkeepRequest.job may be %s", job)
	}
	for _, key := range slices.Concat(workflows.SearchAttributes(), workflows.OptionalSearchAttributes()) {
		p.add("the search attribute %s is a %s", key.GetName(), key.GetValueType())
	}
	agent := connectAgent(t, &mcp.CommandTransport{Command: newFolder(t).command("mcp")})
	defer agent.leave()
	for _, tool := range must(agent.ListTools(t.Context(), nil)).Tools {
		p.addSchema("the tool "+tool.Name, recode[schema](tool.InputSchema), true)
		p.addSchema("the answer of "+tool.Name, recode[schema](tool.OutputSchema), false)
	}
	p.keep(t, "messages")
}

// eachLeaf calls fn with each value of a JSON text that is no object or array, and its path.
func eachLeaf(text []byte, fn func(path string, value any)) error {
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for name, field := range value {
				walk(path+"."+name, field)
			}
		case []any:
			if len(value) == 0 {
				fn(path, value)
			}
			for i, item := range value {
				walk(fmt.Sprintf("%s[%d]", path, i), item)
			}
		default:
			fn(path, value)
		}
	}
	var whole any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(&whole)
	if err == nil {
		walk("", whole)
	}
	return err
}
