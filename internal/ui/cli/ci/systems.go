package ci

import (
	"cmp"
	"encoding/json"
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/logic/secret"
)

type variables func(name string) string

// detectSystem reads the variables of the CI system that the process runs on.
func detectSystem(env variables) (flake.Origin, bool) {
	for _, system := range []struct {
		marker string
		link   string // the run's page, in the system's variables
		read   func(variables) flake.Origin
	}{
		{"GITHUB_ACTIONS", "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID", gitHub},
		{"GITLAB_CI", "$CI_PIPELINE_URL", gitLab},
		{"BUILDKITE", "$BUILDKITE_BUILD_URL", buildkite},
		{"CIRCLECI", "$CIRCLE_BUILD_URL", circleCI},
		{"TF_BUILD", "$SYSTEM_COLLECTIONURI$SYSTEM_TEAMPROJECTID/_build/results?buildId=$BUILD_BUILDID", azure},
		{"JENKINS_URL", "$BUILD_URL", jenkins},
	} {
		if value := env(system.marker); value != "" && !strings.EqualFold(value, "false") {
			o := system.read(env)
			if link := os.Expand(system.link, env); (flake.Origin{Run: flake.Run{Link: link}}).Check() == nil {
				o.Run.Link = link
			}
			return o, true
		}
	}
	return flake.Origin{}, false
}

func (env variables) number(name string) int64 {
	n, _ := strconv.ParseInt(env(name), 10, 64) // zero if it is not set
	return n
}

// author reads whose change a run tests, unless it is a fork's or holds the changes of several people.
func (env variables) author(name string, isOthers bool) string {
	if isOthers {
		return ""
	}
	return env(name)
}

func gitHub(env variables) flake.Origin {
	run := flake.Run{ID: env("GITHUB_RUN_ID"), Commit: env("GITHUB_SHA"), Branch: cmp.Or(env("GITHUB_HEAD_REF"), env("GITHUB_REF_NAME")), TargetBranch: env("GITHUB_BASE_REF")}
	ref, trigger := env("GITHUB_REF"), env("GITHUB_EVENT_NAME")
	run.Author = env.author("GITHUB_ACTOR", trigger != "push")
	switch pull, isPull := strings.CutPrefix(ref, "refs/pull/"); {
	case isPull:
		run.PullRequest, _, _ = strings.Cut(pull, "/")
	case trigger != "" && !flake.TestsItsRef(trigger):
		// Only the checkout knows the commit. Under this one, a failure and its fix would look like a flake.
		run.Branch, run.Commit = flake.EventTopic(trigger, run.ID), ""
	case strings.HasPrefix(ref, "refs/tags/"): // it may be named like a branch
		run.Branch = ref
	}

	type side struct {
		SHA, Ref, Label string
		Repo            struct{ ID int64 }
	}
	var event struct {
		PullRequest *struct {
			Number     json.Number
			User       struct{ Login string }
			Head, Base side
		} `json:"pull_request"`
	}
	if text, err := os.ReadFile(env("GITHUB_EVENT_PATH")); err == nil && json.Unmarshal(text, &event) == nil && event.PullRequest != nil {
		pr := event.PullRequest
		run.HeadCommit, run.PullRequest = pr.Head.SHA, cmp.Or(run.PullRequest, pr.Number.String())
		run.Branch, run.TargetBranch = cmp.Or(pr.Head.Ref, run.Branch), cmp.Or(run.TargetBranch, pr.Base.Ref)
		if pr.Head.Repo != pr.Base.Repo { // "owner:branch", since two forks can each have a patch-1
			run.Branch = cmp.Or(pr.Head.Label, run.Branch)
		} else {
			run.Author = pr.User.Login
		}
	}
	return flake.Origin{Run: run, Attempt: env.number("GITHUB_RUN_ATTEMPT"), Job: env("GITHUB_JOB")}
}

func gitLab(env variables) flake.Origin {
	isFork := env("CI_MERGE_REQUEST_SOURCE_PROJECT_ID") != env("CI_MERGE_REQUEST_PROJECT_ID")
	return flake.Origin{
		Run: flake.Run{
			ID: env("CI_PIPELINE_ID"), Commit: env("CI_COMMIT_SHA"), HeadCommit: env("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"),
			Branch: env("CI_COMMIT_REF_NAME"), PullRequest: env("CI_MERGE_REQUEST_IID"), TargetBranch: env("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
			Author: env.author("GITLAB_USER_LOGIN", isFork || env("CI_MERGE_REQUEST_EVENT_TYPE") == "merge_train"),
		},
		// GitLab does not count retries, but each has a higher job id, and only the order matters.
		Attempt: env.number("CI_JOB_ID"), Job: env("CI_JOB_NAME"),
	}
}

// repositoryName matches the owner and name at the end of an address, whatever its scheme.
var repositoryName = lazy.Compile(`[^/:]+/[^/]+$`)

func buildkite(env variables) flake.Origin {
	unless := func(name, placeholder string) string {
		if env(name) == placeholder {
			return ""
		}
		return env(name)
	}
	source := env("BUILDKITE_PULL_REQUEST_REPO")
	isFork := source != "" && repositoryName.FindString(source) != repositoryName.FindString(env("BUILDKITE_REPO"))
	return flake.Origin{
		Run: flake.Run{
			ID: env("BUILDKITE_BUILD_ID"), Commit: unless("BUILDKITE_COMMIT", "HEAD"),
			Branch: env("BUILDKITE_BRANCH"), PullRequest: unless("BUILDKITE_PULL_REQUEST", "false"), TargetBranch: env("BUILDKITE_PULL_REQUEST_BASE_BRANCH"),
			Author: env.author("BUILDKITE_BUILD_AUTHOR", isFork),
		},
		Attempt: env.number("BUILDKITE_RETRY_COUNT") + 1, Shard: env("BUILDKITE_PARALLEL_JOB"),
		// A step's id is new in each build, and a job's in each retry.
		Job: flake.Clip(strings.Join(strings.Fields(cmp.Or(env("BUILDKITE_STEP_KEY"), env("BUILDKITE_LABEL"), secret.Mask(env("BUILDKITE_COMMAND")))), " "), 200),
	}
}

var longLived = lazy.Compile(`^(?:main|master|trunk|dev|develop|development|next|staging|production|stable|release[/-].*)$`)

// pipelineID returns the id under which a run is stored, which on CircleCI outlives a rerun of its workflow.
func pipelineID(given string, env variables) string {
	if given != "" && given == env("CIRCLE_WORKFLOW_ID") {
		return cmp.Or(env("CIRCLE_WORKFLOW_WORKSPACE_ID"), given)
	}
	return given
}

func circleCI(env variables) flake.Origin {
	// A rerun from failed is a new workflow with the first one's workspace. Its jobs have higher
	// numbers, which leave room between them for the automatic reruns of a step.
	const triesOfStep = 10
	o := flake.Origin{
		Run: flake.Run{ID: cmp.Or(env("CIRCLE_WORKFLOW_WORKSPACE_ID"), env("CIRCLE_WORKFLOW_ID")), Commit: env("CIRCLE_SHA1"), Branch: cmp.Or(env("CIRCLE_BRANCH"), env("CIRCLE_TAG"))},
		Job: env("CIRCLE_JOB"), Attempt: triesOfStep * env.number("CIRCLE_BUILD_NUM"),
	}
	o.Run.Author = env.author("CIRCLE_USERNAME", env("CIRCLE_PR_NUMBER") != "") // only a fork's has that
	// It names any pull request that the commit is in, and one may be open from a long-lived branch.
	if url := env("CIRCLE_PULL_REQUEST"); url != "" && !longLived.MatchString(o.Run.Branch) {
		o.Run.PullRequest = path.Base(url)
	}
	if env("CIRCLE_NODE_TOTAL") != "1" {
		o.Shard = env("CIRCLE_NODE_INDEX")
	}
	return o
}

func jenkins(env variables) flake.Origin {
	branch := cmp.Or(env("CHANGE_BRANCH"), env("GIT_BRANCH"), env("BRANCH_NAME"))
	for _, prefix := range []string{"refs/remotes/", "refs/heads/", "origin/"} {
		branch = strings.TrimPrefix(branch, prefix)
	}
	run := flake.Run{ID: env("BUILD_TAG"), Commit: env("GIT_COMMIT"), Branch: branch, PullRequest: env("CHANGE_ID"), TargetBranch: env("CHANGE_TARGET")}
	run.Author = env.author("CHANGE_AUTHOR", env("CHANGE_FORK") != "")
	job := env("JOB_NAME")
	if env("BRANCH_NAME") != "" && strings.Contains(job, "/") { // a multibranch pipeline has a job for each branch
		job = path.Dir(job)
	}
	return flake.Origin{Run: run, Job: job}
}

func azure(env variables) flake.Origin {
	o := flake.Origin{
		Run: flake.Run{
			ID: env("BUILD_BUILDID"), Commit: env("BUILD_SOURCEVERSION"), HeadCommit: env("SYSTEM_PULLREQUEST_SOURCECOMMITID"),
			Branch:       strings.TrimPrefix(cmp.Or(env("SYSTEM_PULLREQUEST_SOURCEBRANCH"), env("BUILD_SOURCEBRANCH")), "refs/heads/"),
			PullRequest:  cmp.Or(env("SYSTEM_PULLREQUEST_PULLREQUESTNUMBER"), env("SYSTEM_PULLREQUEST_PULLREQUESTID")),
			TargetBranch: strings.TrimPrefix(env("SYSTEM_PULLREQUEST_TARGETBRANCH"), "refs/heads/"),
			Author:       env.author("BUILD_REQUESTEDFOR", strings.EqualFold(env("SYSTEM_PULLREQUEST_ISFORK"), "true")),
		},
		Attempt: env.number("SYSTEM_JOBATTEMPT"), Job: env("SYSTEM_JOBDISPLAYNAME"),
	}
	if env.number("SYSTEM_TOTALJOBSINPHASE") > 1 {
		o.Shard = env("SYSTEM_JOBPOSITIONINPHASE")
	}
	return o
}
