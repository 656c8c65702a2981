package web

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"sync"
)

// staticVersion is in the address of each static file, and changes with any of them.
var staticVersion = sync.OnceValue(func() string {
	hash := sha256.New()
	names, _ := fs.Glob(files, "static/*") // they are embedded, so nothing can fail
	for _, name := range names {
		content, _ := files.ReadFile(name)
		hash.Write(content)
	}
	return fmt.Sprintf("%.6x", hash.Sum(nil))
})

// file answers with something other than a page.
func (v *visit) file(kind string, content []byte, err error) error {
	if err == nil {
		v.w.Header().Set("Content-Type", kind)
		v.w.WriteHeader(http.StatusOK)
		_, _ = v.w.Write(content) // nobody is left to tell
	}
	return err
}

// static serves a file whose address changes with its content.
func static(w http.ResponseWriter, r *http.Request) {
	if r.PathValue("version") == staticVersion() { // during a release, another server may have named it
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, files, "static/"+r.PathValue("file"))
}
