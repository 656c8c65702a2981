package checkout

import (
	"context"
	"encoding/base64"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// Remote is a repository that git reaches over HTTP with a token.
type Remote struct{ URL, Token string }

// git passes the token in its environment, for this URL only, so that it is in no
// list of processes and no file.
func (r Remote) git(dir string) gitCall {
	header := "http." + r.URL + ".extraHeader"
	return gitCall{dir: dir, env: []string{
		"GIT_CONFIG_COUNT=3", "GIT_CONFIG_KEY_0=http.followRedirects", "GIT_CONFIG_VALUE_0=false",
		"GIT_CONFIG_KEY_1=" + header, "GIT_CONFIG_VALUE_1=", // drops one that a CI system has set
		"GIT_CONFIG_KEY_2=" + header, "GIT_CONFIG_VALUE_2=Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+r.Token)),
	}}
}

// Clone makes a checkout in a new folder.
func (r Remote) Clone(ctx context.Context, dir string) error {
	if _, err := r.git("").run(ctx, "clone", "--quiet", "--origin=origin", "--", r.URL, dir); err != nil {
		return flake.Errorf(flake.ErrUnavailable, "cannot clone into %s: %w", dir, err)
	}
	return nil
}

// Push sends a branch, and never overwrites one.
func (c Checkout) Push(ctx context.Context, to Remote, branch string) error {
	ref := "refs/heads/" + branch
	if _, err := to.git(c.Root).run(ctx, "push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", "--", to.URL, ref+":"+ref); err != nil {
		return flake.Errorf(flake.ErrUnavailable, "cannot push %s: %w", branch, err)
	}
	return nil
}

var ownerAndName = lazy.Compile(`[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?$`)

// Origin returns the OWNER/REPO that the checkout was cloned from.
func (c Checkout) Origin(ctx context.Context) (string, error) {
	if match := ownerAndName.FindStringSubmatch(c.originURL(ctx)); match != nil {
		return match[1], nil
	}
	return "", flake.Errorf(flake.ErrInvalid, "the checkout has no remote named origin on GitHub: add one, or use --repo OWNER/REPO")
}

func (c Checkout) originURL(ctx context.Context) string {
	url, _ := c.git().run(ctx, "config", "--get", "remote.origin.url")
	return url
}

// host is that of a URL, or of ssh's user@host:path.
var host = lazy.Compile(`^(?:\w+://)?(?:[^@/]*@)?(?:ssh\.|www\.)?([^:/]*)`)

// SharesHost reports whether the checkout's origin is on the host of a URL. An alias
// from ssh's settings counts if it is named after that, as github-work is after github.com.
func (c Checkout) SharesHost(ctx context.Context, url string) bool {
	ours, theirs := host.FindStringSubmatch(strings.ToLower(c.originURL(ctx)))[1], host.FindStringSubmatch(strings.ToLower(url))[1]
	site, _, _ := strings.Cut(theirs, ".")
	alias, isAlias := strings.CutPrefix(strings.Replace(ours, theirs, site, 1), site)
	return ours == theirs || isAlias && !strings.Contains(alias, ".")
}
