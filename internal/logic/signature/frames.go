package signature

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// frame is one line of a stack trace. A language may give only some of it.
type frame struct {
	file, function, statement string
	// namespace is set where the function's name tells whose code it is, and its file does not.
	namespace string
}

// anonymous is the function of a frame in a language that would have named it if it could.
const anonymous = "<anonymous>"

// frameForms are how languages print a frame, each with what makes one of its groups.
var frameForms = []struct {
	pattern *lazy.Regexp
	read    func(group []string) frame
}{
	{ // Java, Kotlin and Scala
		lazy.Compile(`^(?:at )?(?:\S*/)?((?:[\w$]+\.)+[^(./]+)\((?:([\w$-]+\.\w+)(?::-?\d+)?|Native Method|Unknown Source(?::\d+)?)\)(?: ~?\[.*\])?$`).Needing("("),
		func(g []string) frame { return frame{file: g[2], function: g[1], namespace: g[1]} },
	},
	{ // .NET
		lazy.Compile(`^at ([^\s(]+\.[^\s(]+) ?\((?:[^:]*)\)(?:\+\w+\(\))?(?: \[0x\w+\])?(?: in (.+):(?:line )?\d+)?$`).Needing("at "),
		func(g []string) frame { return frame{file: g[2], function: g[1], namespace: g[1]} },
	},
	{ // JavaScript, and Vitest's own way
		lazy.Compile(`^(?:at (?:async )?(?:(.+?) \()?|❯ (?:(.+) )?)((?:/|[A-Za-z]:[/\\]|file:|eval at ).+?|[^\s\d]\S*?|\S+\.[a-z]+):\d+:\d+\)?(?: \{)?$`).Needing("at ", "❯ "),
		func(g []string) frame { return frame{file: g[3], function: cmp.Or(g[1], g[2], anonymous)} },
	},
	{ // Ruby
		lazy.Compile("^(?:# |from )?(\\S+?):\\d+:in [`'](?:.*[#.])?(.*)'$").Needing(":in "),
		func(g []string) frame { return frame{file: g[1], function: g[2]} },
	},
	{ // Dart
		lazy.Compile(`^(\S+\.dart|dart:\S+|package:\S+)(?: \d+:\d+)? +(\S.*)$`).Needing("dart", "package:"),
		func(g []string) frame { return frame{file: g[1], function: g[2]} },
	},
	{ // PHP's numbered frames
		lazy.Compile(`^#\d+ (\S+\.php)\(\d+\): `).Needing(".php("),
		func(g []string) frame { return frame{file: g[1]} },
	},
	{ // a place alone, as from PHPUnit, GoogleTest, Catch2, ExUnit and Go
		lazy.Compile(`^(?:at |# )?((?:[A-Za-z]:)?[^\s:]+\.(?:php|cc|cpp|cxx|c|h|hpp|exs?|go|s|rs|rb|py|swift|m|lua|feature)):\d+(?::\d+)?(?::? ?(?:\+0x\w+|\(test\)|Failure))?:?$`),
		func(g []string) frame { return frame{file: g[1]} },
	},
	{ // frames that name nobody's code, and notes of frames left out
		lazy.Compile(`^(?:at (?:async |new )?\S+(?: \((?:<anonymous>|native|index \d+)\))?|\.\.\. ?\d+ (?:more|common frames omitted|lines matching cause stack trace \.\.\.)|#\d+ (?:0x\w+ .*|\{main\})|--- End of .* ---|\[Previous line repeated.*)$`),
		func([]string) frame { return frame{} },
	},
}

func readFrame(line string) (frame, bool) {
	const longest = 1000
	if len(line) > longest || !strings.ContainsAny(line, ":(#.-") && !strings.HasPrefix(line, "at ") {
		return frame{}, false
	}
	if f := matchFrame(line); f != nil {
		return *f, true
	}
	return frame{}, false
}

var matchFrame = remembered(func(line string) *frame {
	for _, form := range frameForms {
		if group := form.pattern.FindStringSubmatch(line); group != nil {
			return new(form.read(group))
		}
	}
	return nil
})

var (
	libraryFile = lazy.Compile(`(?:^|/)(?:node_modules|site-packages|dist-packages|gems|vendor|\.cargo|rustc|rustlib|pkg/mod|lib/python[\d.]*|lib/ruby|Lib|src/(?:runtime|testing|reflect|sync|internal/\w+)|go/src/[a-z/]+)/[^/]|` +
		`^(?:node:|internal/.*js$|<|dart:|package:(?:test|matcher|flutter)|_testmain\.go)`)
	libraryNamespace = lazy.Compile(`^(?:java|javax|jdk|sun|com\.sun|kotlin|kotlinx|scala|groovy|junit|android|androidx|worker|System|Microsoft|Xunit|NUnit|FluentAssertions|Shouldly|Moq|` +
		`io\.kotest|org\.(?:junit|opentest4j|assertj|hamcrest|mockito|testng|gradle|awaitility|spockframework|scalatest|springframework|codehaus|apache\.maven))\.`)
	testClass = lazy.Compile(`\.(?:Test\w*|\w*(?:Tests?|IT|Spec|Suite))(?:\$[^.]*)?\.[^.]+$`)
	// helper matches a function that many checks may go through, so that its caller counts too.
	helper = lazy.Compile(`(?i)(?:^|[.:#$])_?(?:assert|expect|check|verify|require|must|ensure|a?wait|eventually|retry|poll|until|fail)[^.:]*$`)
)

var isLibraryFile, isLibraryNamespace, isInTestClass = remembered(libraryFile.MatchString), remembered(libraryNamespace.MatchString), remembered(testClass.MatchString)

// ownFrame is the innermost frame of the project's own code.
func (d *draft) ownFrame() flake.Frame {
	own := ownFrames(d.frames)
	found := flake.Frame{Statement: d.statement}
	if len(own) > 0 {
		found.File = path.Base(own[0].file)
		found.Statement = cmp.Or(own[0].statement, d.statement)
	}
	var functions []string
	for _, f := range own {
		functions = append(functions, steadyFunction(f))
		if !helper.MatchString(f.function) {
			break
		}
		found.Statement = strings.TrimPrefix(found.Statement+" in "+callerStatement(own, len(functions)), " in ")
	}
	found.Function = strings.Trim(strings.Join(slices.Compact(functions), " < "), " <")
	if len(functions) > 0 && functions[0] == anonymous {
		found.Function = anonymous
	}
	found.Statement = maskLine(flake.Clip(strings.TrimSuffix(found.Statement, " in "), 300))
	return found
}

func callerStatement(frames []frame, i int) string {
	if i < len(frames) {
		return frames[i].statement
	}
	return ""
}

// ownFrames drops the frames of libraries. Where namespaces tell whose code a
// frame is, the project's is the one that its test class is in.
func ownFrames(frames []frame) []frame {
	var own []frame
	project := ""
	for _, f := range frames {
		f.file = strings.ReplaceAll(f.file, `\`, "/")
		if f.file == "" || isLibraryFile(f.file) || isLibraryNamespace(f.namespace) {
			continue
		}
		if own = append(own, f); isInTestClass(f.namespace) {
			project = organisation(f.namespace)
		}
	}
	return slices.DeleteFunc(own, func(f frame) bool { return !strings.HasPrefix(f.namespace, project) })
}

// organisation is the start of a qualified name that one project's code shares.
func organisation(name string) string {
	parts := strings.Split(name, ".")
	switch packages := parts[:len(parts)-2]; {
	case len(packages) == 0:
		return ""
	case len(packages) > 1 && len(packages[0]) <= len("com"):
		return packages[0] + "." + packages[1] + "."
	default:
		return packages[0] + "."
	}
}

// generated matches what compilers add to a function's name, which changes with edits elsewhere.
var generated = lazy.Compile(`\$\d+|[bdg]__[\d_]+|DisplayClass[\d_]+|\.func[\d.]+|::h[0-9a-f]{16}$|::\{\{closure\}\}|block (?:\(\d+ levels\) )?in |^(?:Object|Context|Module)\.| \[as .*\]`)

func steadyFunction(f frame) string {
	name := generated.ReplaceAllLiteralString(f.function, "")
	if parts := strings.Split(name, "."); f.namespace != "" && len(parts) > 2 {
		name = strings.Join(parts[len(parts)-2:], ".")
	}
	return name
}

// placeOf names a frame in a few words.
func placeOf(f flake.Frame) string {
	if f.Function == "" || f.Function == anonymous {
		return f.File
	}
	return f.Function
}
