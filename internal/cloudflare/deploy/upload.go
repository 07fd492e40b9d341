package deploy

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"mime/multipart"
	"net/textproto"
	"slices"
	"strconv"

	"github.com/cloudflare/cloudflare-go/v7/option"
	"github.com/cloudflare/cloudflare-go/v7/workers"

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

// form is built by hand, because the SDK flattens the metadata into fields, which is not the documented format.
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
	return b.account.client.Call(ctx, func(account string, options []option.RequestOption) error {
		var params workers.ScriptUpdateParams
		params.AccountID.Value, params.AccountID.Present = account, true
		_, err := workers.NewScriptService(options...).Update(ctx, b.Name, params, option.WithRequestBody(contentType, body))
		b.mayExist = b.mayExist || !isRejection(err)
		return err
	})
}

func (b *Bench) openToPlayers(ctx context.Context) error {
	return b.account.client.Call(ctx, func(account string, options []option.RequestOption) error {
		var params workers.ScriptSubdomainNewParams
		params.AccountID.Value, params.AccountID.Present = account, true
		params.Enabled.Value, params.Enabled.Present, params.PreviewsEnabled.Present = true, true, true
		// The version of this call that wrangler asks for.
		dated := option.WithHeader("Cloudflare-Workers-Script-Api-Date", "2025-08-01")
		_, err := workers.NewScriptSubdomainService(options...).New(ctx, b.Name, params, dated)
		return err
	})
}
