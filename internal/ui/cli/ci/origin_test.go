package ci

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/testenv"
)

func environment(pairs string) func(string) string {
	values := map[string]string{}
	for pair := range strings.FieldsSeq(pairs) {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	return func(name string) string { return values[name] }
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestOriginFromEachCISystem(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "event.json", `{"pull_request":{"number":7,"head":{"sha":"h","label":"fork:main","repo":{"id":2}},"base":{"repo":{"id":1}}}}`)
	write(t, "own.json", `{"pull_request":{"number":7,"head":{"sha":"h","ref":"b","repo":{"id":1}},"base":{"repo":{"id":1}}}}`)
	run := flake.Run{ID: "r", Commit: "c", Branch: "b"}
	pull := flake.Run{ID: "r", Commit: "c", Branch: "b", PullRequest: "7"}
	merge := flake.Run{ID: "r", Commit: "c", Branch: "b", PullRequest: "7", HeadCommit: "h"}

	for variables, want := range map[string]flake.Origin{
		"GITHUB_ACTIONS=true GITHUB_RUN_ID=r GITHUB_RUN_ATTEMPT=2 GITHUB_JOB=j GITHUB_SHA=c GITHUB_REF_NAME=b": {Run: run, Attempt: 2, Job: "j"},
		"GITHUB_ACTIONS=true GITHUB_RUN_ID=r GITHUB_SHA=c GITHUB_HEAD_REF=main GITHUB_REF=refs/pull/7/merge GITHUB_EVENT_PATH=event.json": {
			Run: flake.Run{ID: "r", Commit: "c", Branch: "fork:main", PullRequest: "7", HeadCommit: "h"},
		},
		"GITHUB_ACTIONS=true GITHUB_RUN_ID=r GITHUB_SHA=base GITHUB_EVENT_NAME=pull_request_target GITHUB_REF=refs/heads/main GITHUB_EVENT_PATH=own.json": {
			Run: flake.Run{ID: "r", Branch: "b", PullRequest: "7", HeadCommit: "h"},
		},
		"GITHUB_ACTIONS=true GITHUB_EVENT_NAME=push GITHUB_REF=refs/tags/main GITHUB_REF_NAME=main": {Run: flake.Run{Branch: "refs/tags/main"}},
		"GITLAB_CI=true CI_PIPELINE_ID=r CI_JOB_ID=901 CI_JOB_NAME=j CI_COMMIT_SHA=c CI_COMMIT_REF_NAME=b CI_MERGE_REQUEST_IID=7 CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=h": {
			Run: merge, Attempt: 901, Job: "j",
		},
		"BUILDKITE=true BUILDKITE_BUILD_ID=r BUILDKITE_RETRY_COUNT=1 BUILDKITE_JOB_ID=new BUILDKITE_STEP_ID=new BUILDKITE_LABEL=j BUILDKITE_PARALLEL_JOB=0 BUILDKITE_COMMIT=c BUILDKITE_BRANCH=b BUILDKITE_PULL_REQUEST=false": {
			Run: run, Attempt: 2, Job: "j", Shard: "0",
		},
		"BUILDKITE=true BUILDKITE_STEP_ID=new BUILDKITE_COMMAND=j BUILDKITE_COMMIT=HEAD": {Attempt: 1, Job: "j"},
		"CIRCLECI=true CIRCLE_WORKFLOW_ID=r CIRCLE_JOB=j CIRCLE_SHA1=c CIRCLE_BRANCH=b CIRCLE_PULL_REQUEST=https://forge.example/o/p/pull/7 CIRCLE_NODE_INDEX=0 CIRCLE_NODE_TOTAL=1": {
			Run: pull, Job: "j",
		},
		"CIRCLECI=true CIRCLE_WORKFLOW_ID=again CIRCLE_WORKFLOW_WORKSPACE_ID=r CIRCLE_BUILD_NUM=4 CIRCLE_BRANCH=main CIRCLE_PULL_REQUEST=https://forge.example/o/p/pull/7": {
			Run: flake.Run{ID: "r", Branch: "main"}, Attempt: 40,
		},
		"JENKINS_URL=u BUILD_TAG=r JOB_NAME=team/j/b BRANCH_NAME=b GIT_COMMIT=c GIT_BRANCH=b": {Run: run, Job: "team/j"},
		"JENKINS_URL=u BUILD_TAG=r JOB_NAME=j GIT_COMMIT=c GIT_BRANCH=origin/b":               {Run: run, Job: "j"},
		"TF_BUILD=True BUILD_BUILDID=r SYSTEM_JOBATTEMPT=3 SYSTEM_JOBDISPLAYNAME=j BUILD_SOURCEVERSION=c BUILD_SOURCEBRANCH=refs/pull/7/merge " +
			"SYSTEM_PULLREQUEST_SOURCEBRANCH=refs/heads/b SYSTEM_PULLREQUEST_PULLREQUESTID=7 SYSTEM_PULLREQUEST_SOURCECOMMITID=h": {Run: merge, Attempt: 3, Job: "j"},
	} {
		if diff := cmp.Diff(want, DetectOrigin(t.Context(), flake.Origin{}, environment(variables), ".")); diff != "" {
			t.Errorf("%s:\n%s", variables, diff)
		}
	}
}

func TestOnlyOnePersonsOwnChangeHasAnAuthor(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, head := range map[string]string{"own": "1", "fork": "2"} {
		write(t, name, `{"pull_request":{"number":7,"user":{"login":"ann"},"head":{"repo":{"id":`+head+`}},"base":{"repo":{"id":1}}}}`)
	}
	// Each system's variables, and those that make the run a fork's or a merge queue's.
	for own, others := range map[string]string{
		"GITHUB_ACTIONS=true GITHUB_EVENT_NAME=push GITHUB_ACTOR=ann":                                                                "GITHUB_EVENT_NAME=merge_group",
		"GITHUB_ACTIONS=true GITHUB_EVENT_NAME=pull_request GITHUB_ACTOR=bo GITHUB_EVENT_PATH=own":                                   "GITHUB_EVENT_PATH=fork",
		"GITLAB_CI=true GITLAB_USER_LOGIN=ann":                                                                                       "CI_MERGE_REQUEST_EVENT_TYPE=merge_train",
		"GITLAB_CI=true GITLAB_USER_LOGIN=ann CI_MERGE_REQUEST_PROJECT_ID=1 CI_MERGE_REQUEST_SOURCE_PROJECT_ID=1":                    "CI_MERGE_REQUEST_SOURCE_PROJECT_ID=2",
		"BUILDKITE=true BUILDKITE_BUILD_AUTHOR=ann BUILDKITE_REPO=git@host:o/p.git BUILDKITE_PULL_REQUEST_REPO=https://host/o/p.git": "BUILDKITE_PULL_REQUEST_REPO=https://host/ann/p.git",
		"CIRCLECI=true CIRCLE_USERNAME=ann":                                                                                          "CIRCLE_PR_NUMBER=7",
		"JENKINS_URL=u CHANGE_AUTHOR=ann":                                                                                            "CHANGE_FORK=ann",
		"TF_BUILD=True BUILD_REQUESTEDFOR=ann SYSTEM_PULLREQUEST_ISFORK=False":                                                       "SYSTEM_PULLREQUEST_ISFORK=True",
	} {
		for variables, want := range map[string]string{own: "ann", own + " " + others: ""} {
			if got := DetectOrigin(t.Context(), flake.Origin{}, environment(variables), ".").Run.Author; got != want {
				t.Errorf("%s: got %q, want %q", variables, got, want)
			}
		}
	}
}

func TestTheTargetBranchFromEachCISystem(t *testing.T) {
	for _, variables := range []string{
		"GITHUB_ACTIONS=true GITHUB_BASE_REF=release/2",
		"GITLAB_CI=true CI_MERGE_REQUEST_TARGET_BRANCH_NAME=release/2",
		"BUILDKITE=true BUILDKITE_PULL_REQUEST_BASE_BRANCH=release/2",
		"JENKINS_URL=u CHANGE_TARGET=release/2",
		"TF_BUILD=True SYSTEM_PULLREQUEST_TARGETBRANCH=refs/heads/release/2",
	} {
		if got := DetectOrigin(t.Context(), flake.Origin{}, environment(variables), t.TempDir()).Run.TargetBranch; got != "release/2" {
			t.Errorf("%s: got %q", variables, got)
		}
	}
}

func TestAJobThatActsForOthersHasNeitherTheDefaultBranchNorItsCommit(t *testing.T) {
	for _, event := range []string{"workflow_run", "issue_comment", "repository_dispatch", "pull_request_target"} {
		env := environment("GITHUB_ACTIONS=true GITHUB_RUN_ID=9 GITHUB_SHA=c GITHUB_HEAD_REF=main GITHUB_REF_NAME=main GITHUB_EVENT_NAME=" + event)
		if got := DetectOrigin(t.Context(), flake.Origin{}, env, t.TempDir()).Run; got.Topic("main") != event+":9" || got.Commit != "" {
			t.Errorf("%s: got %+v", event, got)
		}
	}
}

func TestFlagsForAPullRequestOutrankTheCISystemOnItsOwnBranch(t *testing.T) {
	given := flake.Run{PullRequest: "8", HeadCommit: "mine", TargetBranch: "mine"}
	env := environment("GITLAB_CI=true CI_COMMIT_SHA=c CI_COMMIT_REF_NAME=b CI_MERGE_REQUEST_IID=7 CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=h CI_MERGE_REQUEST_TARGET_BRANCH_NAME=t")
	got := DetectOrigin(t.Context(), flake.Origin{Run: given}, env, t.TempDir()).Run
	if given.Commit, given.Branch = "c", "b"; got != given {
		t.Errorf("got %+v, want %+v", got, given)
	}
}

func TestFlagsOutrankTheCISystem(t *testing.T) {
	given := flake.Origin{Run: flake.Run{ID: "mine", Commit: "mine", Branch: "mine"}, Attempt: 5, Job: "mine"}
	got := DetectOrigin(t.Context(), given, environment("JENKINS_URL=u BUILD_TAG=r JOB_NAME=j GIT_COMMIT=c GIT_BRANCH=b CHANGE_ID=7"), t.TempDir())
	if diff := cmp.Diff(given, got); diff != "" {
		t.Error(diff)
	}
}

func TestOriginFromGit(t *testing.T) {
	program, dir := testenv.Program(t, "git", "git"), t.TempDir()
	git := func(args ...string) string {
		settings := []string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}
		out, err := exec.CommandContext(t.Context(), program, append(settings, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return strings.TrimSpace(string(out))
	}
	check := func(given, want flake.Run) {
		t.Helper()
		if got := DetectOrigin(t.Context(), flake.Origin{Run: given}, environment(""), dir).Run; got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	git("init", "-b", "trunk")
	write(t, filepath.Join(dir, "tracked"), "1")
	git("add", ".")
	git("commit", "-m", "first")
	head := git("rev-parse", "HEAD")

	write(t, filepath.Join(dir, "junit.xml"), "untracked")
	check(flake.Run{}, flake.Run{Commit: head, Branch: "trunk"})
	write(t, filepath.Join(dir, "tracked"), "22")
	check(flake.Run{}, flake.Run{Commit: head, Branch: "trunk", Dirty: true})
	check(flake.Run{Commit: "another"}, flake.Run{Commit: "another"})
}
