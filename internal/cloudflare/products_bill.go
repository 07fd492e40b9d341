package cloudflare

import (
	"maps"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/estimator"
)

// Usage returns what a day's figures are billed as, and the sum of those that the price list has no meter for.
// Bytes are taken to be held for a share of a month, and those without a meter are returned as GB-months.
func (p ProductDataset) Usage(figures Figures, shareOfMonth float64) (usage estimator.Usage, unpriced float64) {
	const bytesInGB = 1e9
	// A fixed order gives the same last digit every time.
	for _, name := range slices.Sorted(maps.Keys(figures)) {
		quantity := figures[name]
		if p.IsStorage {
			quantity *= shareOfMonth / bytesInGB
		}
		if billed, priced := p.bill(name, quantity); priced {
			usage = usage.Plus(billed)
		} else {
			unpriced += quantity
		}
	}
	return usage, unpriced
}

func billD1Rows(name string, rows float64) (estimator.Usage, bool) {
	if name == "rowsWritten" {
		return estimator.Usage{D1RowsWritten: rows}, true
	}
	return estimator.Usage{D1RowsRead: rows}, name == "rowsRead"
}

func billD1Storage(_ string, gbMonths float64) (estimator.Usage, bool) {
	return estimator.Usage{D1StoredGB: gbMonths}, true
}

func billKVAction(action string, requests float64) (estimator.Usage, bool) {
	switch action {
	case "read":
		return estimator.Usage{WorkersKVReads: requests}, true
	case "write":
		return estimator.Usage{WorkersKVWrites: requests}, true
	case "delete":
		return estimator.Usage{WorkersKVDeletes: requests}, true
	case "list":
		return estimator.Usage{WorkersKVLists: requests}, true
	}
	return estimator.Usage{}, false
}

func billKVStorage(_ string, gbMonths float64) (estimator.Usage, bool) {
	return estimator.Usage{WorkersKVStoredGB: gbMonths}, true
}

// standardClass is the only storage class of R2 that the price list has.
const standardClass = "Standard"

// R2's actions are classed as on its page of prices. ListObjectsV2 and DeleteObjects go with their namesakes.
var (
	r2ClassA = strings.Fields(`ListBuckets PutBucket ListObjects ListObjectsV2 PutObject CopyObject
		CompleteMultipartUpload CreateMultipartUpload LifecycleStorageTierTransition ListMultipartUploads UploadPart
		UploadPartCopy ListParts PutBucketEncryption PutBucketCors PutBucketLifecycleConfiguration`)
	r2ClassB = strings.Fields(`HeadBucket HeadObject GetObject UsageSummary GetBucketEncryption GetBucketLocation
		GetBucketCors GetBucketLifecycleConfiguration`)
	r2Free = strings.Fields(`DeleteObject DeleteObjects DeleteBucket AbortMultipartUpload`)
)

func billR2Action(name string, requests float64) (estimator.Usage, bool) {
	class, action, _ := strings.Cut(name, "/")
	switch {
	case class == standardClass && slices.Contains(r2ClassA, action):
		return estimator.Usage{R2ClassA: requests}, true
	case class == standardClass && slices.Contains(r2ClassB, action):
		return estimator.Usage{R2ClassB: requests}, true
	}
	return estimator.Usage{}, slices.Contains(r2Free, action)
}

func billR2Storage(class string, gbMonths float64) (estimator.Usage, bool) {
	return estimator.Usage{R2StoredGB: gbMonths}, class == standardClass
}

func billQueueOperations(_ string, operations float64) (estimator.Usage, bool) {
	return estimator.Usage{QueueOperations: operations}, true
}
