package api

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/api/internal/param"
	"github.com/inquest-ci/inquest/internal/flake"
)

func (s *server) adviceRoutes() {
	route(s, readers, huma.Operation{Method: http.MethodGet, Path: "/v1/ai-policy", OperationID: "get-ai-policy", Summary: "Show what the org lets leave Inquest, and for where"}, s.aiPolicy)
	route(s, admins, huma.Operation{Method: http.MethodPatch, Path: "/v1/ai-policy", OperationID: "change-ai-policy", Summary: "Change the settings given, and keep the others"}, s.changeAIPolicy)
	route(s, readers, huma.Operation{Method: http.MethodGet, Path: "/v1/providers", OperationID: "list-providers", Summary: "Say which providers are on for the org"}, s.providers)
	route(s, readers, huma.Operation{
		Method: http.MethodGet, Path: projectPath + "/captures/{sha256}", OperationID: "get-capture", Summary: "Get a captured page, as plain text", Responses: binary("text/plain"),
	}, s.capture)
	route(s, investigators, huma.Operation{
		Method: http.MethodPost, Path: projectPath + "/investigations/{id}/audio", OperationID: "speak-investigation", Summary: "Have an investigation's counts read aloud",
		Description: "Each request calls the provider, and the MP3 is not stored.", Responses: binary("audio/mpeg"),
	}, s.audio)
}

func (s *server) aiPolicy(ctx context.Context, _ *struct{}) (*tagged[flake.AIPolicy], error) {
	return replyTagged(s.triage.AIPolicy(ctx, caller(ctx).Org))
}

func (s *server) providers(ctx context.Context, _ *struct{}) (*reply[flake.Page[flake.ProviderState]], error) {
	return replyWith(s.triage.ProviderStates(ctx, caller(ctx).Org))
}

type aiPolicyRequest struct {
	Reason  string `query:"reason" default:"no reason given" doc:"For the audit log."`
	IfMatch string `header:"If-Match" doc:"The ETag that was read. If the settings have changed since, the answer is 412."`
	Body    patch[flake.AIPolicy]
}

func (s *server) changeAIPolicy(ctx context.Context, in *aiPolicyRequest) (*tagged[flake.AIPolicy], error) {
	edit := func(policy *flake.AIPolicy) error {
		return errors.Join(flake.CheckETag(*policy, in.IfMatch), in.Body.apply(policy))
	}
	return replyTagged(s.triage.ChangeAIPolicy(ctx, caller(ctx).Org, edit, caller(ctx).Name, in.Reason))
}

type captureRequest struct {
	param.InProject
	SHA256 string `path:"sha256"`
}

// captureReply keeps a browser from running a stranger's page as one of ours.
type captureReply struct {
	ContentType string `header:"Content-Type"`
	Sniffing    string `header:"X-Content-Type-Options"`
	Body        []byte
}

func (s *server) capture(ctx context.Context, in *captureRequest) (*captureReply, error) {
	page, err := s.triage.Capture(ctx, project(ctx, in.Project), in.SHA256)
	return &captureReply{"text/plain; charset=utf-8", "nosniff", page}, err
}

func (s *server) audio(ctx context.Context, in *idRequest) (*huma.StreamResponse, error) {
	audio, err := s.triage.Audio(ctx, project(ctx, in.Project), in.ID)
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		defer audio.Close()
		ctx.SetHeader("Content-Type", "audio/mpeg")
		if _, err := io.Copy(flushing{ctx.BodyWriter()}, audio); err != nil {
			panic(http.ErrAbortHandler) // the only way to say that what was sent is not whole
		}
	}}, err
}

// flushing sends each piece as it comes.
type flushing struct{ io.Writer }

func (f flushing) Write(data []byte) (int, error) {
	n, err := f.Writer.Write(data)
	if flusher, ok := f.Writer.(http.Flusher); ok {
		flusher.Flush()
	}
	return n, err
}
