package main

import (
	"crypto/md5"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

// A planted suite has files of tests that each take a little time. The variable PLANTED says what goes wrong:
// "f3t4=0.2" has that test fail 20% of its runs with its usual error, "f3t4=new" always with another,
// and "f3t4=victim" with the usual one if the first test of its file has run in its process.
// Chance comes from SEED and from a count of the test's runs, which is kept in a file.
const plantedFiles, plantedTests = 8, 5

type plantedSuite struct {
	// command is a report's path and what writes it. Retries are the runner's flags for three of them.
	command, retries string
	// shared has the files that every test needs. File is a path and a text with %[1]d for its number and
	// %[2]s for its tests, and test has the file's number and its own.
	shared, path, file, test string
}

var plantedSuites = map[string]plantedSuite{
	"pytest": {
		command: "junit.xml pytest-3 -q -p no:cacheprovider --junitxml=junit.xml", retries: "--reruns=3",
		path: "test_f%d.py", file: "# %d\nfrom planted import check\n%s", test: "\ndef test_t%[2]d():\n    check('f%[1]d', 't%[2]d')\n",
		shared: `needs pytest-3
-- planted.py --
import hashlib, os, time
started = set()

def check(file, test):
    time.sleep(0.05)
    started.add(file + test)
    name, _, how = os.environ["PLANTED"].partition("=")
    if name == file + test:
        with open("count", "a") as count:
            count.write("x")
        chance = hashlib.md5((os.environ["SEED"] + open("count").read()).encode()).digest()[0] / 256
        if how == "new":
            raise KeyError("total")
        if file + "t0" in started if how == "victim" else chance < float(how):
            raise TimeoutError("slow")
`,
	},
	"vitest": {
		command: "junit.xml vitest run --reporter=junit --outputFile=junit.xml", retries: "--retry=3",
		path: "f%d.test.mjs", file: "// %d\nimport {test} from 'vitest';\nimport {check} from './planted.mjs';\n%s", test: "test('t%[2]d', () => check('f%[1]d', 't%[2]d'));\n",
		shared: `needs vitest
-- planted.mjs --
import crypto from 'node:crypto';
import fs from 'node:fs';
const started = new Set();

export async function check(file, test) {
  await new Promise((done) => setTimeout(done, 50));
  started.add(file + test);
  const [name, how] = process.env.PLANTED.split('=');
  if (name !== file + test) return;
  fs.appendFileSync('count', 'x');
  const chance = crypto.createHash('md5').update(process.env.SEED + fs.readFileSync('count')).digest()[0] / 256;
  if (how === 'new') throw new TypeError('total');
  if (how === 'victim' ? started.has(file + 't0') : chance < Number(how)) throw new Error('slow');
}
`,
	},
	"surefire": {
		command: "target/surefire-reports mvn -B -q -o test", retries: "-Dsurefire.rerunFailingTestsCount=3",
		path: "src/test/java/F%dTest.java", test: "  @Test void t%[2]d() throws Exception { Planted.check(\"f%[1]d\", \"t%[2]d\"); }\n",
		file: "import org.junit.jupiter.api.*;\n\n@TestMethodOrder(MethodOrderer.MethodName.class)\nclass F%dTest {\n%s}\n",
		shared: `needs mvn
-- src/test/java/Planted.java --
import java.nio.file.*;

class Planted {
  static java.util.Set<String> started = new java.util.HashSet<>();

  static void check(String file, String test) throws Exception {
    Thread.sleep(50);
    started.add(file + test);
    String[] planted = System.getenv("PLANTED").split("=");
    if (!planted[0].equals(file + test)) return;
    Files.writeString(Path.of("count"), "x", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    byte[] text = (System.getenv("SEED") + Files.readString(Path.of("count"))).getBytes();
    double chance = (java.security.MessageDigest.getInstance("MD5").digest(text)[0] & 255) / 256.0;
    if (planted[1].equals("new")) throw new IllegalStateException("total");
    if (planted[1].equals("victim") ? started.contains(file + "t0") : chance < Double.parseDouble(planted[1])) throw new java.io.IOException("slow");
  }
}
`,
	},
}

func (s plantedSuite) archive() *txtar.Archive {
	archive := txtar.Parse([]byte(s.shared))
	for file := range plantedFiles {
		tests := ""
		for test := range plantedTests {
			tests += fmt.Sprintf(s.test, file, test)
		}
		archive.Files = append(archive.Files, txtar.File{Name: fmt.Sprintf(s.path, file), Data: fmt.Appendf(nil, s.file, file, tests)})
	}
	if strings.HasSuffix(s.path, ".java") {
		archive.Files = append(archive.Files, txtar.File{Name: "pom.xml", Data: must(os.ReadFile("../../internal/service/testdata/runners/surefire/project/pom.xml"))})
	}
	return archive
}

// failingSeed returns one with which a test of some rate fails its first run. Its later runs are left to chance.
func failingSeed(random *rand.Rand, rate float64) string {
	for {
		if seed := strconv.Itoa(random.Int()); float64(md5.Sum([]byte(seed + "x"))[0])/256 < rate {
			return seed
		}
	}
}

// BenchmarkReruns plants one flake, polluter or break in each job, and counts what the gate makes of them.
func BenchmarkReruns(b *testing.B) {
	const flakes, breaks = 40, 6
	for _, name := range slices.Sorted(maps.Keys(plantedSuites)) {
		b.Run(name, func(b *testing.B) {
			suite, random := plantedSuites[name], rand.New(rand.NewPCG(18, uint64(len(name))))
			p, _ := newProject(b, suite.archive())
			words := strings.Fields(suite.command)
			run := func(planted, seed string, args ...string) (passed bool, seconds float64) {
				must(0, os.RemoveAll(filepath.Join(p.dir, "count")))
				cmd := exec.Command(args[0], args[1:]...)
				cmd.Dir, cmd.Env = p.dir, append(toolchainEnv(), "PLANTED="+planted, "SEED="+seed)
				began := time.Now()
				if _ = cmd.Run(); cmd.ProcessState.ExitCode() > 1 {
					b.Fatalf("%s exited with %d", args, cmd.ProcessState.ExitCode())
				}
				return cmd.ProcessState.Success(), time.Since(began).Seconds()
			}
			gate := func(data, planted, seed string, flags ...string) (bool, float64) {
				p.runs++
				return run(planted, seed, slices.Concat([]string{"inquest", "gate", words[0], "--data", data, "--run", fmt.Sprint(p.runs)}, flags, []string{"--"}, words[1:])...)
			}
			pick := func() string { return fmt.Sprintf("f%dt%d", random.IntN(plantedFiles), 1+random.IntN(plantedTests-1)) }
			run("none=0", "", slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool { return word == "-o" })...) // it may fetch and compile

			const timed = 8 // of the flakes, which also run with no rerun and with the runner's own retries
			var excused, plain, rerun, ungated, retried float64
			for i := range flakes {
				rate := 0.02 + 0.28*float64(i*17%flakes)/(flakes-1)
				planted, seed := fmt.Sprintf("%s=%g", pick(), rate), failingSeed(random, rate)
				passed, took := gate(b.TempDir(), planted, seed, "--rerun", "auto")
				if passed {
					excused++
				}
				if i < timed {
					_, once := gate(b.TempDir(), planted, seed)
					_, bare := run(planted, seed, words[1:]...)
					_, withRetries := run(planted, seed, append(slices.Clone(words[1:]), suite.retries)...)
					rerun, plain, ungated, retried = rerun+took, plain+once, ungated+bare, retried+withRetries
				}
			}

			// One test is taught to history as a flake. Half of the breaks have its usual error.
			known, test := b.TempDir(), pick()
			for i := range 10 {
				gate(known, test+"="+map[bool]string{true: "0.05", false: "0"}[i%4 == 1], failingSeed(random, 0.05), "--rerun", "auto")
			}
			var letPass, byHistory, byRetries float64
			for i := range breaks {
				planted := test + "=" + []string{"new", "1", "victim", "new", "1", "new"}[i]
				for _, c := range []struct {
					data  string
					flags []string
					count *float64
				}{{b.TempDir(), []string{"--rerun", "auto"}, &letPass}, {known, []string{"--rerun", "auto"}, &letPass}, {known, nil, &byHistory}} {
					if passed, _ := gate(c.data, planted, "0", append(c.flags, "--branch", fmt.Sprint("break-", p.runs))...); passed {
						*c.count++
					}
				}
				if passed, _ := run(planted, "0", append(slices.Clone(words[1:]), suite.retries)...); passed {
					byRetries++
				}
			}
			b.ReportMetric(100*excused/flakes, "%excused")
			b.ReportMetric(letPass, "breaks-passed")
			b.ReportMetric(byHistory, "breaks-passed-by-history")
			b.ReportMetric(byRetries, "breaks-passed-by-retries")
			b.ReportMetric(ungated/timed, "s/suite")
			b.ReportMetric((rerun-plain)/ungated, "reruns/suite")
			b.ReportMetric((retried-ungated)/ungated, "retries/suite")
		})
	}
}
