package api

import (
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/api/internal/param"
	"github.com/inquest-ci/inquest/internal/logic/action"
	"github.com/inquest-ci/inquest/internal/service/manage"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/settings"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

func (s *server) adviceRoutes() {
	route(s, readers, get("/v1/ai-policy", "get-ai-policy", "Show what the org lets leave Inquest, and for where"), s.aiPolicy)
	route(s, admins, huma.Operation{Method: http.MethodPatch, Path: "/v1/ai-policy", OperationID: "change-ai-policy", Summary: "Change the settings given, and keep the others"}, s.changeAIPolicy)
	route(s, readers, get("/v1/providers", "list-providers", "Say which providers are on for the org"), s.providers)
	projectRoute(s, readers, huma.Operation{
		Method: http.MethodGet, Path: "/captures/{sha256}", OperationID: "get-capture", Summary: "Get a captured page, as plain text", Responses: binary("text/plain"),
	}, s.capture)
	projectRoute(s, investigators, huma.Operation{
		Method: http.MethodPost, Path: "/investigations/{id}/audio", OperationID: "speak-investigation", Summary: "Have an investigation's counts read aloud",
		Description: "Each request calls the provider, and the MP3 is not stored.", Responses: binary("audio/mpeg"),
	}, s.audio)
}

func (s *server) aiPolicy(ctx context.Context, _ *struct{}) (*tagged[settings.AIPolicy], error) {
	org, err := s.Store.Org(ctx, caller(ctx).Org)
	return replyTagged(org.AIPolicy, err)
}

func (s *server) providers(ctx context.Context, _ *struct{}) (*reply[views.Page[settings.ProviderState]], error) {
	return replyWith(s.Advice.ProviderStates(ctx, caller(ctx).Org))
}

type aiPolicyRequest struct {
	Reason  string `query:"reason" default:"no reason given" doc:"For the audit log."`
	IfMatch string `header:"If-Match" doc:"The ETag that was read. If the settings have changed since, the answer is 412."`
	Body    patch[settings.AIPolicy]
}

func (s *server) changeAIPolicy(ctx context.Context, in *aiPolicyRequest) (*tagged[settings.AIPolicy], error) {
	org, err := s.Store.Org(ctx, caller(ctx).Org)
	if err != nil {
		return nil, err
	}
	return replyTagged(manage.ChangeAIPolicy(ctx, org, in.Body.apply, in.IfMatch, s.note(ctx, in.Reason)))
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

func (s *server) capture(ctx context.Context, project store.Project, in *captureRequest) (*captureReply, error) {
	page, err := project.Capture(ctx, in.SHA256)
	return &captureReply{"text/plain; charset=utf-8", "nosniff", page}, err
}

func (s *server) audio(ctx context.Context, project store.Project, in *idRequest) (*huma.StreamResponse, error) {
	inv, err := project.Investigation(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	audio, err := s.Advice.Audio(ctx, inv, action.SiteOf(s.Outbound.PublicURL, project.ProjectRef))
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
