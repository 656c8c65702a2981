package store

import (
	"bytes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"slices"
	"strings"

	"golang.org/x/crypto/chacha20poly1305"

	"github.com/inquest-ci/inquest/internal/flake"
)

// keyring seals values with its first key, and opens them with any. With no keys
// it only packs them.
//
// A sealed value is packedSealed, the key's id, a nonce, and a packed value under
// XChaCha20-Poly1305, whose nonces are long enough to be random.
type keyring struct {
	keys []key
	// index keys the digests by which sealed text is matched, so that a guess at
	// a text cannot be confirmed. It is stored sealed, and so outlives a rotation.
	index []byte
}

type key struct {
	prefix []byte // of the values that it seals
	cipher.AEAD
}

const keyIDLength = 4

// parseKeys reads secrets that are separated by commas.
func parseKeys(list string) (ring keyring, err error) {
	const shortest = 32
	if strings.TrimSpace(list) == "" {
		return ring, nil
	}
	for secret := range strings.SplitSeq(list, ",") {
		if secret = strings.TrimSpace(secret); len(secret) < shortest {
			return ring, flake.Errorf(flake.ErrInvalid, "INQUEST_ENCRYPTION_KEY has a key of fewer than %d characters (commas separate keys): make one with `openssl rand -base64 32`", shortest)
		}
		derived, err := hkdf.Key(sha256.New, []byte(secret), nil, "inquest sealed values", keyIDLength+chacha20poly1305.KeySize)
		if err != nil {
			return ring, err
		}
		aead, err := chacha20poly1305.NewX(derived[keyIDLength:])
		if err != nil {
			return ring, err
		}
		ring.keys = append(ring.keys, key{append([]byte{packedSealed}, derived[:keyIDLength]...), aead})
	}
	return ring, nil
}

// seal encrypts a value that is already packed.
func (r *keyring) seal(packed []byte) []byte {
	if len(r.keys) == 0 {
		return packed
	}
	k, nonce := r.keys[0], make([]byte, chacha20poly1305.NonceSizeX)
	rand.Read(nonce)
	return k.Seal(slices.Concat(k.prefix, nonce), nonce, packed, k.prefix)
}

var errNoKey = flake.Errorf(flake.ErrUnavailable, "the data is encrypted with a key that this process lacks: list it in INQUEST_ENCRYPTION_KEY, and start again")

// unseal returns the packed value in one that may be sealed.
func (r *keyring) unseal(stored []byte) ([]byte, error) {
	if len(stored) == 0 || stored[0] != packedSealed {
		return stored, nil
	}
	for _, k := range r.keys {
		if rest, ok := bytes.CutPrefix(stored, k.prefix); ok && len(rest) > k.NonceSize() {
			packed, err := k.Open(nil, rest[:k.NonceSize()], rest[k.NonceSize():], k.prefix)
			if err != nil {
				return nil, errDamaged
			}
			return packed, nil
		}
	}
	return nil, errNoKey
}

func (r *keyring) pack(value []byte) []byte { return r.seal(pack(value)) }

func (r *keyring) unpack(stored []byte) ([]byte, error) {
	packed, err := r.unseal(stored)
	if err != nil {
		return nil, err
	}
	return unpack(packed)
}

func (r *keyring) packJSON(value any) ([]byte, error) {
	text, err := json.Marshal(value)
	return r.pack(text), err
}

func (r *keyring) unpackJSON(stored []byte, value any) error {
	text, err := r.unpack(stored)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, value)
}

// text scans a column that may be sealed.
func (r *keyring) text(dest *string) sealedText { return sealedText{r, dest} }

type sealedText struct {
	keys *keyring
	dest *string
}

func (t sealedText) Scan(src any) error {
	stored, _ := src.([]byte)
	value, err := t.keys.unpack(stored)
	*t.dest = string(value)
	return err
}

// digest identifies a text that is stored sealed.
func (r *keyring) digest(text string) digest { return r.keyed(digestOf([]byte(text))) }

func (r *keyring) keyed(plain digest) digest {
	if r.index == nil {
		return plain
	}
	mac := hmac.New(sha256.New, r.index)
	mac.Write(plain[:])
	return digest(mac.Sum(nil))
}
