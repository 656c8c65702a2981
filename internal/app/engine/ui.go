package engine

import (
	"cmp"
	"fmt"
	"io/fs"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
	"github.com/temporalio/ui-server/v2/server/config"
	"github.com/temporalio/ui-server/v2/server/route"
	"github.com/temporalio/ui-server/v2/ui"
)

// UI returns the Temporal UI for the engine. It asks the browser for a token if the engine
// needs one. It checks neither Host nor Origin, so the caller must.
func (e *Engine) UI() (http.Handler, error) {
	settings, err := config.NewConfigProviderWithRefresh(&config.Config{
		TemporalGRPCAddress: e.Address,
		DefaultNamespace:    Namespace,
		EnableUI:            true,
		DisableNewsFetch:    true, // it calls home
	})
	if err != nil {
		return nil, fmt.Errorf("configure the Temporal UI: %w", err)
	}
	assets, err := ui.Assets()
	if err == nil {
		assets, err = fs.Sub(assets, "local")
	}
	if err != nil {
		return nil, fmt.Errorf("load the Temporal UI: %w", err)
	}

	router := echo.New()
	router.Use(middleware.Recover(), middleware.Secure())
	if err := route.SetAPIRoutes(router, settings, nil); err != nil {
		return nil, fmt.Errorf("connect the Temporal UI: %w", err)
	}
	if err := route.SetUIRoutes(router, "", assets, settings); err != nil {
		return nil, fmt.Errorf("load the Temporal UI: %w", err)
	}
	route.SetRenderRoute(router, "/")
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, token, _ := r.BasicAuth()
		if err := e.admit(r.Context(), cmp.Or(token, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))); err != nil {
			w.Header().Set("WWW-Authenticate", `Basic realm="Give any name, and an operator's token as the password"`)
			http.Error(w, err.Error(), http.StatusUnauthorized)
			return
		}
		r.Header.Set("Authorization", "Bearer "+e.Secret)
		router.ServeHTTP(w, r)
	}), nil
}
