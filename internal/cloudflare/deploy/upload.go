package deploy

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"slices"
	"strconv"

	"github.com/roomscope/roomscope/internal/cloudflare"
	"github.com/roomscope/roomscope/internal/target/bench"
)

// revisionBinding changes with each upload, since an identical one may restart nothing.
const revisionBinding = "BENCH_REVISION"

type object = map[string]any

func (b *Bench) metadata() object {
	text := func(name, value string) object { return object{"type": "plain_text", "name": name, "text": value} }
	bindings := []object{
		{"type": "secret_text", "name": bench.KeyBinding, "text": b.Key},
		text(bench.DeadlineBinding, strconv.FormatInt(b.Deadline.UnixMilli(), 10)),
		text(revisionBinding, strconv.Itoa(b.revision)),
	}
	if b.Fault != "" {
		bindings = append(bindings, text(bench.FaultBinding, b.Fault))
	}
	var classes []string
	for _, namespace := range bench.Namespaces {
		bindings = append(bindings, object{"type": "durable_object_namespace", "name": namespace.Binding, "class_name": namespace.Class})
		classes = append(classes, namespace.Class)
	}
	metadata := object{
		"main_module": bench.Main, "compatibility_date": bench.CompatibilityDate, "tags": []string{tag}, "bindings": bindings,
		// Logs are billed, and by default a deploy restarts rooms up to 300 s late.
		"observability": object{"enabled": false}, "code_update_strategy": object{"mode": "immediate"},
	}
	if !b.exists {
		metadata["migrations"] = object{"new_tag": "v1", "steps": []object{{"new_sqlite_classes": classes}}}
	}
	return metadata
}

// form is the body of an upload: the metadata as one field of JSON, and a part for each module.
func form(metadata object) (contentType string, body []byte, err error) {
	var buffer bytes.Buffer
	writer := multipart.NewWriter(&buffer)
	encoded, err := json.Marshal(metadata)
	err = errors.Join(err, writer.WriteField("metadata", string(encoded)))
	modules := bench.Modules()
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		part, partErr := writer.CreatePart(textproto.MIMEHeader{
			"Content-Disposition": {multipart.FileContentDisposition(name, name)}, "Content-Type": {"application/javascript+module"},
		})
		if partErr == nil {
			_, partErr = part.Write(modules[name])
		}
		err = errors.Join(err, partErr)
	}
	err = errors.Join(err, writer.Close())
	return writer.FormDataContentType(), buffer.Bytes(), err
}

func (b *Bench) put(ctx context.Context) error {
	contentType, body, err := form(b.metadata())
	if err != nil {
		return err
	}
	return b.account.client.Call(ctx, cloudflare.Request{
		Method: http.MethodPut,
		Path:   scriptPath(b.Name),
		Header: http.Header{"Content-Type": {contentType}},
		Body:   body,
		Judge: func(err error) bool {
			b.mayExist = b.mayExist || !isRejection(err)
			return false
		},
	})
}

func (b *Bench) openToPlayers(ctx context.Context) error {
	request := cloudflare.PostJSON(scriptPath(b.Name)+"/subdomain", object{"enabled": true, "previews_enabled": false})
	// The version of this call that wrangler asks for.
	request.Header.Set("Cloudflare-Workers-Script-Api-Date", "2025-08-01")
	return b.account.client.Call(ctx, request)
}
