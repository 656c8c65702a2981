// Package access says who a caller is and what they may do: scopes, roles, orgs and credentials.
package access

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// Scope is a kind of thing that a caller may do.
type Scope string

// The scopes.
const (
	// ScopeUpload stores results and asks the gate.
	ScopeUpload Scope = "upload"
	ScopeRead   Scope = "read"
	// ScopeInvestigate starts and cancels investigations, and includes ScopeRead.
	ScopeInvestigate Scope = "investigate"
	// ScopeAdmin includes all that can be done within an org.
	ScopeAdmin Scope = "admin"
	// ScopeOperator creates and lists orgs. No role has it.
	ScopeOperator Scope = "operator"
)

// Scopes are all that a caller may do.
type Scopes []Scope

// AllScopes lists every scope.
func AllScopes() Scopes {
	return Scopes{ScopeUpload, ScopeRead, ScopeInvestigate, ScopeAdmin, ScopeOperator}
}

// ParseScopes reads scopes that are separated by spaces. It checks none.
func ParseScopes(text string) Scopes {
	scopes := Scopes{}
	for word := range strings.FieldsSeq(text) {
		scopes = append(scopes, Scope(word))
	}
	return scopes
}

func (s Scopes) String() string {
	words := make([]string, len(s))
	for i, scope := range s {
		words[i] = string(scope)
	}
	return strings.Join(words, " ")
}

// Allow reports whether one of the scopes is, or includes, the one that is needed.
func (s Scopes) Allow(need Scope) bool {
	return slices.ContainsFunc(s, func(have Scope) bool {
		return have == need || have == ScopeAdmin && need != ScopeOperator || have == ScopeInvestigate && need == ScopeRead
	})
}

// Within returns all that both the scopes and a limit allow.
func (s Scopes) Within(limit Scopes) Scopes {
	return slices.DeleteFunc(AllScopes(), func(scope Scope) bool { return !s.Allow(scope) || !limit.Allow(scope) })
}

// Role is a member's standing in an org.
type Role string

// Scopes returns what the role may do, which for an unknown one is nothing.
func (r Role) Scopes() Scopes {
	return map[Role]Scopes{
		"viewer":    {ScopeRead},
		"developer": {ScopeUpload, ScopeRead, ScopeInvestigate},
		RoleAdmin:   {ScopeUpload, ScopeRead, ScopeInvestigate, ScopeAdmin},
	}[r]
}

// RoleAdmin may do all that can be done within an org.
const RoleAdmin Role = "admin"

// Caller is who makes a request, and what they may do.
type Caller struct {
	Name      string     `json:"name" doc:"As logs and records name them. For an agent, it names the person too."`
	Org       string     `json:"org"`
	Project   string     `json:"project,omitempty" doc:"The only project that they can see, if there is such a limit."`
	Scopes    Scopes     `json:"scopes"`
	Agent     bool       `json:"agent,omitempty"`
	Orgs      []string   `json:"orgs,omitempty" doc:"For a person who has signed in: all that they are a member of."`
	ExpiresAt *time.Time `json:"expires_at,omitempty" doc:"For one of Inquest's own tokens."`
	// Member, if set, is the one whose role limits the caller.
	Member string `json:"-"`
	// Job, if set, is the CI run and attempt that the caller has proved itself to be.
	Job *flake.Origin `json:"-"`
	// Proven is false where there is no sign-in, and the name is taken on trust.
	Proven bool `json:"authenticated"`
}

// Named is an org or a project.
type Named struct {
	Name string `json:"name"`
}

// OrgRequest asks for an org that is ready to use.
type OrgRequest struct {
	Name    string `json:"name"`
	Project string `json:"project" doc:"Its first project."`
	Admin   string `json:"admin,omitempty" doc:"Its first member."`
}

// NewOrg is an org that has just been set up.
type NewOrg struct {
	OrgRequest
	AdminToken  NewToken `json:"admin_token"`
	UploadToken NewToken `json:"upload_token" doc:"For the project's CI."`
}

// Member is a person in an org.
type Member struct {
	Name     string `json:"name" doc:"github:LOGIN, a verified email address, or oidc:SUBJECT."`
	Role     Role   `json:"role" doc:"viewer, developer or admin"`
	Identity string `json:"identity,omitempty" readOnly:"true" doc:"The issuer and subject that first signed in under the name, and now alone can."`
}

// TokenRequest asks for a token.
type TokenRequest struct {
	Name      string    `json:"name" doc:"What it is for."`
	Scopes    Scopes    `json:"scopes" doc:"upload, read, investigate, admin or operator"`
	Project   string    `json:"project,omitempty" doc:"The only project that it can see."`
	Member    string    `json:"member,omitempty" doc:"Whose it is. It can do no more than their role, and ends with their membership."`
	ExpiresAt time.Time `json:"expires_at" required:"false" doc:"By default, in 90 days."`
}

// Token is what is kept of a token.
type Token struct {
	ID string `json:"id"`
	TokenRequest
	CreatedBy string    `json:"created_by"`
	CreatedAt time.Time `json:"created_at"`
	Revoked   bool      `json:"revoked"`
}

// NewToken is a token that has just been made.
type NewToken struct {
	Token
	Secret string `json:"secret" doc:"The bearer token. It is never shown again."`
}

// Binding lets an agent act for a member.
type Binding struct {
	ID        string    `json:"id" readOnly:"true" required:"false"`
	Agent     string    `json:"agent" doc:"The act.sub of its tokens."`
	Member    string    `json:"member"`
	Subject   string    `json:"subject" required:"false" doc:"The sub of its tokens. By default, the member's own at that issuer."`
	Scopes    Scopes    `json:"scopes" doc:"upload, read or investigate"`
	ExpiresAt time.Time `json:"expires_at" required:"false" doc:"In 8 hours at most, which is the default."`
}

// Repository lets the GitHub Actions jobs of one repository upload to a project.
type Repository struct {
	ID      string `json:"id" doc:"GitHub's number for it, which survives a rename and is never reused."`
	Project string `json:"project" readOnly:"true" required:"false"`
}

// RefusalCookie tells the landing page why a sign-in was refused. Were that in its address,
// anyone could put words on the page.
const RefusalCookie = "inquest_refusal"

var ownPath = lazy.Compile(`^/[^/\\\x00-\x20][^\\\x00-\x20]*$`)

// OwnPath returns the path to come back to after signing in: the one that was asked
// for, unless a browser could take it for another host's.
func OwnPath(asked string) string {
	if ownPath.MatchString(asked) {
		return asked
	}
	return "/"
}

// OriginOf returns the Origin header that a browser sends from an address, or "" if it has no host.
func OriginOf(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return ""
	}
	return u.Scheme + "://" + strings.ToLower(u.Host)
}
