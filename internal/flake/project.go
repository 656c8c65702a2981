package flake

import "regexp"

// Every store starts with this org and, in it, this project.
const (
	DefaultOrg     = "default"
	DefaultProject = "default"
)

// ProjectRef names a project within its org.
type ProjectRef struct {
	Org     string `json:"org"`
	Project string `json:"project"`
}

// Policy is what a team has chosen for one project.
type Policy struct {
	DefaultBranch string `json:"default_branch" required:"false" maxLength:"1000" doc:"Empty means main, else master, else the branch with the most runs."`
}

var slug = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,62}$`)

// CheckProject refuses a project name that is not a slug.
func CheckProject(name string) error {
	if !slug.MatchString(name) {
		return Errorf(ErrInvalid, "%q is not a project name: use up to 63 lower-case letters, digits, dots, dashes and underscores, starting with a letter or digit", name)
	}
	return nil
}
