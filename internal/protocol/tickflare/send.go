package tickflare

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"strconv"
	"time"
)

// Ping is the keepalive, sent as text. The runtime answers it without waking the room.
const Ping = "ping"

// PingEvery is how often a player sends Ping.
const PingEvery = 25 * time.Second

// AppendCommand appends the frame of a command to dst. The caller sees to it that data is JSON.
func AppendCommand(dst []byte, id uint64, data []byte) []byte {
	dst = append(dst, `{"t":"cmd","id":`...)
	dst = strconv.AppendUint(dst, id, 10)
	dst = append(dst, `,"data":`...)
	dst = append(dst, data...)
	return append(dst, '}')
}

// Token signs a join token that opens one room or queue to one player.
func Token(secret []byte, player, scope string, expiry time.Time) string {
	payload, _ := json.Marshal(map[string]any{"p": player, "s": scope, "e": expiry.Unix()})
	signed := "v1." + base64.RawURLEncoding.EncodeToString(payload)
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(signed))
	return signed + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}
