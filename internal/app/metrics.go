package app

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
)

// serveMetrics serves a worker's. They are of every org, so with authentication on they are for operators.
func (a *App) serveMetrics(ctx context.Context, address string, log *slog.Logger) (stop func(), err error) {
	required, err := a.access.Required(ctx)
	if err != nil {
		return nil, err
	}
	listener, err := listen(ctx, address, required)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		if a.access.AdmitOperator(r.Context(), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")) != nil {
			http.Error(w, "A worker's metrics are of every org: send an operator's token, as `Authorization: Bearer TOKEN`.", http.StatusUnauthorized)
			return
		}
		a.service.Metrics.Handler("").ServeHTTP(w, r)
	})
	ctx, stop = context.WithCancel(ctx)
	go func() {
		if err := serveHTTP(ctx, listener, mux, 0, log); err != nil {
			log.ErrorContext(ctx, "metrics are no longer served", "error", err)
		}
	}()
	log.InfoContext(ctx, "serving metrics", "url", "http://"+listener.Addr().String()+"/metrics")
	return stop, nil
}
