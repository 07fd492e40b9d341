package project

// settings is what Roomscope reads of one environment of a wrangler config.
type settings struct {
	Name               string   `json:"name" toml:"name"`
	Main               string   `json:"main" toml:"main"`
	CompatibilityDate  string   `json:"compatibility_date" toml:"compatibility_date"`
	CompatibilityFlags []string `json:"compatibility_flags" toml:"compatibility_flags"`

	Build                 struct{ Command string }
	PagesBuild            string            `json:"pages_build_output_dir" toml:"pages_build_output_dir"`
	NoBundle              bool              `json:"no_bundle" toml:"no_bundle"`
	FindAdditionalModules *bool             `json:"find_additional_modules" toml:"find_additional_modules"`
	BaseDir               string            `json:"base_dir" toml:"base_dir"`
	Tsconfig              string            `json:"tsconfig" toml:"tsconfig"`
	JSXFactory            string            `json:"jsx_factory" toml:"jsx_factory"`
	JSXFragment           string            `json:"jsx_fragment" toml:"jsx_fragment"`
	KeepNames             *bool             `json:"keep_names" toml:"keep_names"`
	Rules                 []rule            `json:"rules" toml:"rules"`
	Define                map[string]string `json:"define" toml:"define"`
	Alias                 map[string]string `json:"alias" toml:"alias"`

	Vars    map[string]any               `json:"vars" toml:"vars"`
	Secrets *struct{ Required []string } `json:"secrets" toml:"secrets"`

	DurableObjects struct{ Bindings []classBinding } `json:"durable_objects" toml:"durable_objects"`
	Migrations     []migration                       `json:"migrations" toml:"migrations"`
	Exports        map[string]classExport            `json:"exports" toml:"exports"`

	KVNamespaces    []struct{ Binding, ID string }     `json:"kv_namespaces" toml:"kv_namespaces"`
	Assets          *assets                            `json:"assets" toml:"assets"`
	RateLimits      []rateLimit                        `json:"ratelimits" toml:"ratelimits"`
	VersionMetadata struct{ Binding string }           `json:"version_metadata" toml:"version_metadata"`
	Services        []service                          `json:"services" toml:"services"`
	Unsafe          struct{ Bindings []unsafeBinding } `json:"unsafe" toml:"unsafe"`

	Databases []database `json:"d1_databases" toml:"d1_databases"`
	Buckets   []bucket   `json:"r2_buckets" toml:"r2_buckets"`
	Datasets  []dataset  `json:"analytics_engine_datasets" toml:"analytics_engine_datasets"`
	Queues    queues     `json:"queues" toml:"queues"`
	Triggers  triggers   `json:"triggers" toml:"triggers"`

	Limits struct {
		CPUMs *float64 `json:"cpu_ms" toml:"cpu_ms"`
	} `json:"limits" toml:"limits"`

	Observability observability              `json:"observability" toml:"observability"`
	Logpush       bool                       `json:"logpush" toml:"logpush"`
	TailConsumers []struct{ Service string } `json:"tail_consumers" toml:"tail_consumers"`

	Env map[string]settings `json:"env" toml:"env"`
	// TargetEnvironment is the one that a build flattened into this config.
	TargetEnvironment string `json:"targetEnvironment" toml:"-"`
}

type rule struct {
	Type        string
	Globs       []string
	Fallthrough bool
}

type classBinding struct {
	Name       string
	ClassName  string `json:"class_name" toml:"class_name"`
	ScriptName string `json:"script_name" toml:"script_name"`
}

type migration struct {
	NewClasses         []string                    `json:"new_classes" toml:"new_classes"`
	NewSQLiteClasses   []string                    `json:"new_sqlite_classes" toml:"new_sqlite_classes"`
	RenamedClasses     []struct{ From, To string } `json:"renamed_classes" toml:"renamed_classes"`
	TransferredClasses []struct{ To string }       `json:"transferred_classes" toml:"transferred_classes"`
	DeletedClasses     []string                    `json:"deleted_classes" toml:"deleted_classes"`
}

type classExport struct{ Type, State, Storage string }

type assets struct {
	Directory, Binding string
	BasePath           string `json:"base_path" toml:"base_path"`
	HTMLHandling       string `json:"html_handling" toml:"html_handling"`
	NotFoundHandling   string `json:"not_found_handling" toml:"not_found_handling"`
	// RunWorkerFirst is a boolean or a list of paths.
	RunWorkerFirst any `json:"run_worker_first" toml:"run_worker_first"`
}

type rateLimit struct {
	Name        string
	NamespaceID any `json:"namespace_id" toml:"namespace_id"`
	Simple      struct{ Limit, Period int }
}

type service struct {
	Binding, Service, Entrypoint string
	Props                        map[string]any
}

// unsafeBinding is how a rate limit was declared before it had a key of its own.
type unsafeBinding struct {
	Name, Type  string
	NamespaceID any `json:"namespace_id" toml:"namespace_id"`
	Simple      struct{ Limit, Period int }
}
