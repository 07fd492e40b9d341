package tickflare

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"time"
)

// PingEvery is how often a player sends Ping.
const PingEvery = 25 * time.Second

// Token signs a join token that opens one room or queue to one player.
func Token(secret []byte, player, scope string, expiry time.Time) string {
	payload, _ := json.Marshal(map[string]any{"p": player, "s": scope, "e": expiry.Unix()})
	signed := "v1." + base64.RawURLEncoding.EncodeToString(payload)
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(signed))
	return signed + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}
