package store

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"github.com/klauspost/compress/zstd"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/parallel"
)

// freeze returns a window as it is stored, and its hash. Its text, which may be large, is never in memory whole.
func (r *keyring) freeze(w *flake.Window) (stored []byte, hash string, err error) {
	const batchBytes = 256 << 10
	packed, sum := bytes.NewBuffer([]byte{packedZstd}), sha256.New()
	var unwritten error
	pieces, stop := parallel.Ahead(func(yield func([]byte) bool) {
		unwritten = eachPieceOf(w, func(piece []byte) bool { sum.Write(piece); return yield(piece) })
	}, func(piece []byte) int { return len(piece) }, batchBytes)
	defer stop()

	encoder := encoders.Get().(*zstd.Encoder)
	defer encoders.Put(encoder)
	encoder.Reset(packed)
	for piece := range pieces {
		_, failed := encoder.Write(piece)
		err = cmp.Or(err, failed)
	}
	err = cmp.Or(unwritten, err, encoder.Close())
	return r.seal(packed.Bytes()), hex.EncodeToString(sum.Sum(nil)), err
}

// eachPieceOf hands over what json.Marshal gives for a window, a history at a time.
func eachPieceOf(w *flake.Window, take func(piece []byte) (goOn bool)) error {
	if w == nil || len(w.Histories) == 0 {
		text, err := json.Marshal(w)
		take(text)
		return err
	}
	const opening = `"histories":[`
	rest := *w
	rest.Histories = []flake.History{}
	text, err := json.Marshal(rest)
	if err != nil {
		return err
	}
	at := bytes.Index(text, []byte(opening)) + len(opening)
	before := text[:at]
	for i := range w.Histories {
		history, err := json.Marshal(&w.Histories[i])
		if err != nil {
			return err
		}
		if !take(before) || !take(history) {
			return nil
		}
		before = []byte(",")
	}
	take(text[at:])
	return nil
}
