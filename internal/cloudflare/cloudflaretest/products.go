package cloudflaretest

import _ "embed"

// The datasets of the other products that games use. Their dimensions go in a Row's Labels, but for KV's NamespaceID.
const (
	D1Rows           = "d1AnalyticsAdaptiveGroups"
	D1Storage        = "d1StorageAdaptiveGroups"
	WorkersKVActions = "kvOperationsAdaptiveGroups"
	WorkersKVStorage = "kvStorageAdaptiveGroups"
	R2Actions        = "r2OperationsAdaptiveGroups"
	R2Storage        = "r2StorageAdaptiveGroups"
	QueueActions     = "queueMessageOperationsAdaptiveGroups"
)

// ProductDatasets lists them all.
var ProductDatasets = []string{
	D1Rows, D1Storage, WorkersKVActions, WorkersKVStorage, R2Actions, R2Storage, QueueActions,
}

//go:embed products.graphql
var productsSchemaText string

// DropDataset plays a schema without the dataset: any query that names it is refused whole, one for settings too.
func (s *Server) DropDataset(dataset string) {
	s.Play(Fault{On: dataset, Message: `unknown field "` + dataset + `"`})
}
