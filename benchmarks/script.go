package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"sync"

	"github.com/gobwas/ws"
	"github.com/klauspost/compress/flate"
)

const (
	patchBytes = 1000
	// scriptFrames outlasts any case. Players are sent a script from its first frame, so it is compressed once.
	scriptFrames = 1200
	// scriptCount shares no factor with the number of a feed's slots, so no two players in a row have one script.
	scriptCount = 7
)

// frameLists holds the same patches as WebSocket frames of each kind.
type frameLists struct {
	plain, deflated [][]byte
	// forgetful is deflated without context takeover, which is all that k6 accepts.
	forgetful [][]byte
}

var scripts = sync.OnceValue(func() (all []frameLists) {
	for seed := range uint64(scriptCount) {
		all = append(all, newScript(seed))
	}
	return all
})

func newScript(seed uint64) (frames frameLists) {
	random := rand.New(rand.NewPCG(1, seed))
	var compressed bytes.Buffer
	deflate := func(writer *flate.Writer, patch []byte) []byte {
		compressed.Reset()
		_, _ = writer.Write(patch)
		_ = writer.Flush()
		frame := ws.NewTextFrame(compressed.Bytes()[:compressed.Len()-4])
		frame.Header.Rsv = ws.Rsv(true, false, false)
		return ws.MustCompileFrame(frame)
	}
	remembering, _ := flate.NewWriter(&compressed, flate.DefaultCompression)
	forgetting, _ := flate.NewWriter(&compressed, flate.DefaultCompression)
	for tick := 1; tick <= scriptFrames; tick++ {
		patch := fmt.Appendf(nil, `{"t":"patch","seq":%d,"tick":%[1]d,"p":{"units":[{`, tick)
		for unit := 0; len(patch) < patchBytes-20; unit++ {
			patch = fmt.Appendf(patch, `"%d":{"x":[%d],"y":[%d]},`, unit, random.IntN(1000), random.IntN(1000))
		}
		patch = append(patch[:len(patch)-1], "},50]}}"...)
		forgetting.Reset(&compressed)
		frames.plain = append(frames.plain, ws.MustCompileFrame(ws.NewTextFrame(patch)))
		frames.deflated = append(frames.deflated, deflate(remembering, patch))
		frames.forgetful = append(frames.forgetful, deflate(forgetting, patch))
	}
	return frames
}
