package meter

import (
	"encoding/json"
	"fmt"

	"github.com/roomscope/roomscope/internal/target/workerd"
)

// Settings is what the meter is told about one Worker. The JSON is that of wrapper/settings.js.
type Settings struct {
	// LogShare is the share of its logs that Cloudflare would keep, and 0 with logs off.
	LogShare float64 `json:"logShare"`
	// InvocationLogs says that each handler writes a log of its own, besides the console's lines.
	InvocationLogs bool `json:"invocationLogs"`
	// OutboundBlocked says that a request which no mock answers goes nowhere.
	OutboundBlocked bool `json:"outboundBlocked"`
	// Attribute keeps an Entry for each line and cause. It takes a stack at each call, which slows the runtime.
	Attribute bool `json:"attribute"`
	// CPULimitMs is the config's limits.cpu_ms, or 0 for the usual.
	CPULimitMs int64 `json:"cpuLimitMs,omitempty"`
	// Mocks are tried in order.
	Mocks []Mock `json:"mocks,omitempty"`
}

// Mock answers the requests to an address, or the calls to a binding that has no stand-in.
type Mock struct {
	// Fetch is an address in which * stands for anything. Either it or Binding is set.
	Fetch   string  `json:"fetch,omitempty"`
	Binding string  `json:"binding,omitempty"`
	DelayMs float64 `json:"delayMs"`
	Status  int     `json:"status,omitempty"`
	// JSON is the text of a JSON value. At most one of it and Body is set.
	JSON string `json:"json,omitempty"`
	Body string `json:"body,omitempty"`
}

const settingsModule = ModulePrefix + "/settings.js"

func (s Settings) module() workerd.Module {
	text, _ := json.Marshal(s) // It holds only texts and finite numbers.
	source := fmt.Appendf(nil, "export const settings = JSON.parse(%s);", jsString(string(text)))
	return workerd.Module{Name: settingsModule, Source: source}
}
