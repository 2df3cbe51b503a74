BEGIN TRANSACTION;
CREATE TABLE alert_marks (
	dataset TEXT NOT NULL, 
	name TEXT NOT NULL, 
	value BIGINT NOT NULL, 
	PRIMARY KEY (dataset, name)
);
CREATE TABLE alert_messages (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	destination TEXT NOT NULL, 
	digest JSON NOT NULL, 
	done JSON NOT NULL, 
	failures INTEGER NOT NULL, 
	due_at DOUBLE NOT NULL
);
CREATE TABLE alert_runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	dataset TEXT NOT NULL, 
	ended_run BIGINT, 
	alerts JSON NOT NULL, 
	only_keys JSON, 
	failure TEXT
);
CREATE TABLE deliveries (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	body TEXT NOT NULL, 
	failures INTEGER NOT NULL, 
	due_at DOUBLE NOT NULL
);
CREATE TABLE doubts (
	record_id BIGINT NOT NULL, 
	dataset TEXT NOT NULL, 
	run_id BIGINT NOT NULL, 
	kind TEXT NOT NULL, 
	weight INTEGER NOT NULL, 
	since DOUBLE NOT NULL, 
	replacements JSON NOT NULL, 
	PRIMARY KEY (record_id)
);
CREATE TABLE feed_addresses (
	"key" INTEGER NOT NULL, 
	feed_id BIGINT NOT NULL, 
	url TEXT NOT NULL, 
	PRIMARY KEY ("key")
);
CREATE TABLE feed_entries (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	feed_id BIGINT NOT NULL, 
	added_in BIGINT NOT NULL, 
	guid BIGINT, 
	link BIGINT, 
	title BIGINT, 
	date BIGINT, 
	body BIGINT, 
	found_at DOUBLE NOT NULL, 
	posted_at DOUBLE NOT NULL, 
	version BIGINT NOT NULL, 
	data TEXT NOT NULL
);
CREATE TABLE feed_outcomes (
	"key" INTEGER NOT NULL, 
	url TEXT NOT NULL, 
	signs TEXT NOT NULL, 
	text TEXT NOT NULL, 
	is_feed BOOLEAN NOT NULL, 
	tried_at DOUBLE NOT NULL, 
	PRIMARY KEY ("key")
);
CREATE TABLE feeds (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	url TEXT NOT NULL, 
	may_be_private BOOLEAN NOT NULL, 
	state TEXT NOT NULL, 
	due_at DOUBLE NOT NULL, 
	life JSON NOT NULL, 
	about JSON NOT NULL, 
	completeness DOUBLE NOT NULL, 
	entry_count BIGINT NOT NULL, 
	body_hash BIGINT, 
	fingerprint BIGINT, 
	self_key BIGINT, 
	grown_in BIGINT, 
	reported_in BIGINT, 
	reported_by BIGINT
);
CREATE TABLE focus_runs (
	run_id BIGINT NOT NULL, 
	strategy TEXT NOT NULL, 
	budget INTEGER NOT NULL, 
	min_score DOUBLE NOT NULL, 
	spent INTEGER NOT NULL, 
	hits TEXT, 
	model TEXT, 
	PRIMARY KEY (run_id)
);
CREATE TABLE focus_visits (
	run_id BIGINT NOT NULL, 
	number INTEGER NOT NULL, 
	url TEXT NOT NULL, 
	spent INTEGER NOT NULL, 
	waiting INTEGER NOT NULL, 
	score DOUBLE, 
	result TEXT, 
	state BLOB NOT NULL, 
	PRIMARY KEY (run_id, number)
);
CREATE TABLE frontier (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run_id BIGINT NOT NULL, 
	"key" BIGINT NOT NULL, 
	host TEXT NOT NULL, 
	rank BIGINT NOT NULL, 
	quota BIGINT, 
	state SMALLINT NOT NULL, 
	worker_id BIGINT, 
	request TEXT
);
CREATE TABLE hosts (
	host TEXT NOT NULL, 
	arrived_by DOUBLE NOT NULL, 
	rests_until DOUBLE NOT NULL, 
	crawl_delay DOUBLE NOT NULL, 
	PRIMARY KEY (host)
);
INSERT INTO "hosts" VALUES('127.0.0.1:44673',1.79869222928999853133e+09,0.0,0.0);
CREATE TABLE jobs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	dataset TEXT NOT NULL, 
	"trigger" TEXT NOT NULL, 
	document JSON NOT NULL, 
	status TEXT NOT NULL, 
	message TEXT NOT NULL, 
	stop_wanted BOOLEAN NOT NULL, 
	queued_at DOUBLE NOT NULL, 
	ended_at DOUBLE, 
	owner TEXT, 
	leased_until DOUBLE NOT NULL, 
	host TEXT, 
	pid INTEGER
);
CREATE TABLE observations (
	id INTEGER NOT NULL, 
	run_id BIGINT NOT NULL, 
	kind TEXT NOT NULL, 
	listing BIGINT NOT NULL, 
	url TEXT NOT NULL, 
	number BIGINT NOT NULL, 
	size BIGINT NOT NULL, 
	position TEXT NOT NULL, 
	detail TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE pages (
	"key" INTEGER NOT NULL, 
	dataset TEXT NOT NULL, 
	url TEXT NOT NULL, 
	run_id BIGINT NOT NULL, 
	rules TEXT NOT NULL, 
	content BIGINT NOT NULL, 
	checked_at DOUBLE NOT NULL, 
	changed_at DOUBLE NOT NULL, 
	checks DOUBLE NOT NULL, 
	changes DOUBLE NOT NULL, 
	observed DOUBLE NOT NULL, 
	headers TEXT NOT NULL, 
	body BLOB NOT NULL, extraction BLOB, 
	PRIMARY KEY ("key")
);
INSERT INTO "pages" VALUES(4548627101174996517,'demo','http://127.0.0.1:44673/',2,'ce1380e5fee2d5436903c8aa1d4afb65',8292864239078333398,1.79869222942389035222e+09,1.79869222942389035222e+09,1.0,1.0,1.89798576831817626953e+01,'{"Server": "demo", "Date": "Thu, 31 Dec 2026 04:43:49 GMT", "Content-Type": "text/html", "cookie names": ""}',X'28B52FFD20DC9D030072C6161B604BDCC062D7F3465383586A818EDD749E8A176DA0959CEB300C4008494DB101F0501EE2070D1C6F83E1B639EDC38F00F30B664A08E14B1E31CC2BE62A5E0EC576629653B38B3BF909607B4FC153486C33A379C4F2BB50DC68CD07004974C3082E27015D4C703505BFAC6288528433',NULL);
CREATE TABLE profile_samples (
	run_id BIGINT NOT NULL, 
	step TEXT NOT NULL, 
	rank BIGINT NOT NULL, 
	dataset TEXT NOT NULL, 
	data TEXT NOT NULL, 
	body BLOB, 
	PRIMARY KEY (run_id, step, rank)
);
INSERT INTO "profile_samples" VALUES(1,'0',-1,'demo','{"url":"http://127.0.0.1:44673/","count":3,"records":[{"title":"Pride and Prejudice","price":7.99,"url":"http://127.0.0.1:44673/book/0"},{"title":"Frankenstein","price":6.5,"url":"http://127.0.0.1:44673/book/1"},{"title":"Moby-Dick","price":9.25,"url":"http://127.0.0.1:44673/book/2"}],"matched":true,"has_more":false,"page":{"encoding":null,"headers":{}}}',NULL);
INSERT INTO "profile_samples" VALUES(2,'0',-1,'demo','{"url":"http://127.0.0.1:44673/","count":3,"records":[{"title":"Pride and Prejudice","price":7.99,"url":"http://127.0.0.1:44673/book/0"},{"title":"Frankenstein","price":5,"url":"http://127.0.0.1:44673/book/1"},{"title":"Moby-Dick","price":9.25,"url":"http://127.0.0.1:44673/book/2"}],"matched":true,"has_more":false,"page":{"encoding":null,"headers":{}}}',X'28B52FFD20DC9D030072C6161B604BDCC062D7F3465383586A818EDD749E8A176DA0959CEB300C4008494DB101F0501EE2070D1C6F83E1B639EDC38F00F30B664A08E14B1E31CC2BE62A5E0EC576629653B38B3BF909607B4FC153486C33A379C4F2BB50DC68CD07004974C3082E27015D4C703505BFAC6288528433');
CREATE TABLE profiles (
	run_id BIGINT NOT NULL, 
	dataset TEXT NOT NULL, 
	scope BIGINT NOT NULL, 
	healthy BOOLEAN NOT NULL, 
	data TEXT NOT NULL, 
	PRIMARY KEY (run_id)
);
INSERT INTO "profiles" VALUES(1,'demo',8180073448483349959,1,'{"version":1,"document":{"name":"demo","key":["url"],"politeness":{"delay":0},"scraping":[{"url":"http://127.0.0.1:44673/","selector":"article","data":[{"field":"title","find":"h2"},{"field":"price","find":"p","type":"number"},{"field":"url","find":"a","attr":"href"}]}]},"steps":{"0":[{"records":3342703327369894680,"paginate":3344493627995000051,"links":8180073448483349959,"field/title":-3667065835023288803,"field/price":2576829669666271577,"field/url":3155924921085193207},{"filled/price":3,"filled/title":3,"filled/url":3,"pages":1,"records":3,"pages/read":1,"pages/foreign":0,"pages/missing":0}]}}');
INSERT INTO "profiles" VALUES(2,'demo',8180073448483349959,1,'{"version":1,"document":{"name":"demo","key":["url"],"politeness":{"delay":0},"scraping":[{"url":"http://127.0.0.1:44673/","selector":"article","data":[{"field":"title","find":"h2"},{"field":"price","find":"p","type":"number"},{"field":"url","find":"a","attr":"href"}]}]},"steps":{"0":[{"records":3342703327369894680,"paginate":3344493627995000051,"links":8180073448483349959,"field/title":-3667065835023288803,"field/price":2576829669666271577,"field/url":3155924921085193207},{"filled/price":3,"filled/title":3,"filled/url":3,"pages":1,"records":3,"pages/read":1,"pages/foreign":0,"pages/missing":0}]}}');
CREATE TABLE records (
	id INTEGER NOT NULL, 
	dataset TEXT NOT NULL, 
	scope BIGINT NOT NULL, 
	identity BIGINT NOT NULL, 
	"key" BIGINT NOT NULL, 
	position TEXT NOT NULL, 
	since_run BIGINT NOT NULL, 
	until_run BIGINT, 
	incomplete BOOLEAN DEFAULT 0 NOT NULL, 
	data TEXT NOT NULL, 
	listing BIGINT DEFAULT 0 NOT NULL, 
	edited TEXT, 
	ended_by_edit BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "records" VALUES(1,'demo',8180073448483349959,9126583527601186508,-1874688282364966553,'h0h0h0',1,NULL,0,'{"title":"Pride and Prejudice","price":7.99,"url":"http://127.0.0.1:44673/book/0","_url":"http://127.0.0.1:44673/"}',-5621252313764260625,NULL,0);
INSERT INTO "records" VALUES(2,'demo',8180073448483349959,-171188635827991278,-4472481578316903762,'h0h0h1',1,2,0,'{"title":"Frankenstein","price":6.5,"url":"http://127.0.0.1:44673/book/1","_url":"http://127.0.0.1:44673/"}',-5621252313764260625,NULL,0);
INSERT INTO "records" VALUES(3,'demo',8180073448483349959,3611676602079402917,-3166761764735311142,'h0h0h2',1,NULL,0,'{"title":"Moby-Dick","price":9.25,"url":"http://127.0.0.1:44673/book/2","_url":"http://127.0.0.1:44673/"}',-5621252313764260625,NULL,0);
INSERT INTO "records" VALUES(4,'demo',8180073448483349959,8923222451802348553,-4472481578316903762,'h0h0h1',2,NULL,0,'{"title":"Frankenstein","price":5,"url":"http://127.0.0.1:44673/book/1","_url":"http://127.0.0.1:44673/"}',-5621252313764260625,NULL,0);
CREATE TABLE run_counts (
	run_id BIGINT NOT NULL, 
	worker_id BIGINT NOT NULL, 
	name TEXT NOT NULL, 
	value BIGINT NOT NULL, 
	PRIMARY KEY (run_id, worker_id, name)
);
CREATE TABLE run_records (
	id INTEGER NOT NULL, 
	run_id BIGINT NOT NULL, 
	identity BIGINT NOT NULL, 
	"key" BIGINT NOT NULL, 
	position TEXT NOT NULL, 
	written BOOLEAN NOT NULL, 
	incomplete BOOLEAN NOT NULL, 
	data TEXT NOT NULL, 
	listing BIGINT DEFAULT 0 NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	dataset TEXT NOT NULL, 
	name TEXT NOT NULL, 
	named_by_user BOOLEAN NOT NULL, 
	spider TEXT NOT NULL, 
	scope BIGINT NOT NULL, 
	rules TEXT NOT NULL, 
	status TEXT NOT NULL, 
	message TEXT NOT NULL, 
	complete BOOLEAN NOT NULL, 
	in_history BOOLEAN NOT NULL, 
	started_at DOUBLE NOT NULL, 
	finished_at DOUBLE, 
	details JSON NOT NULL
);
INSERT INTO "runs" VALUES(1,'demo','20261231-044329-f048',0,'generic',8180073448483349959,'ce1380e5fee2d5436903c8aa1d4afb65','done','',1,1,1.79869220966601657866e+09,1.79869221084798574443e+09,'{"columns": [{"name": "title", "type": "text", "many": false, "children": [], "required": false}, {"name": "price", "type": "number", "many": false, "children": [], "required": false}, {"name": "url", "type": "url", "many": false, "children": [], "required": false}, {"name": "_url", "type": "url", "many": false, "children": [], "required": false}], "key": ["url"], "edition": -6204227724414020556, "starts": 4381077572125531526, "inputs": {"the URLs in the urls= file": 8180073448483349959, "only=": 8320033950756688494, "the config''s start URLs": -5063230046282547167, "the config''s parameters": 8180073448483349959, "the config''s key": -6554008523738626386, "the removal of duplicates": -762949159951731137, "--offline": -8306508153545713800, "the locale": 8320033950756688494, "the time zone": 8320033950756688494}, "config": "demo", "list_faults": [], "dead_links": [], "unclosed_runs": 0, "drift": {"state": "healthy", "findings": [], "notes": []}, "written_to": [], "losses": [], "counts": {"pages/read": 1, "records/kept": 3, "records/matched": 3, "requests": 1, "step/0/filled/price": 3, "step/0/filled/title": 3, "step/0/filled/url": 3, "step/0/pages": 1, "step/0/records": 3}, "changes": {"added": 3, "changed": 0, "removed": 0}, "held": 0}');
INSERT INTO "runs" VALUES(2,'demo','20261231-044348-7db3',0,'generic',8180073448483349959,'ce1380e5fee2d5436903c8aa1d4afb65','done','',1,1,1.79869222829601025587e+09,1.79869223038000607484e+09,'{"columns": [{"name": "title", "type": "text", "many": false, "children": [], "required": false}, {"name": "price", "type": "number", "many": false, "children": [], "required": false}, {"name": "url", "type": "url", "many": false, "children": [], "required": false}, {"name": "_url", "type": "url", "many": false, "children": [], "required": false}], "key": ["url"], "edition": -6204227724414020556, "starts": 4381077572125531526, "inputs": {"the URLs in the urls= file": 8180073448483349959, "only=": 8320033950756688494, "the config''s start URLs": -5063230046282547167, "the config''s parameters": 8180073448483349959, "the config''s key": -6554008523738626386, "the removal of duplicates": -762949159951731137, "--offline": -8306508153545713800, "the locale": 8320033950756688494, "the time zone": 8320033950756688494}, "config": "demo", "list_faults": [], "dead_links": [], "unclosed_runs": 0, "drift": {"state": "healthy", "findings": [], "notes": []}, "written_to": [], "losses": [], "counts": {"pages/read": 1, "records/kept": 3, "records/matched": 3, "requests": 1, "step/0/filled/price": 3, "step/0/filled/title": 3, "step/0/filled/url": 3, "step/0/pages": 1, "step/0/records": 3}, "changes": {"added": 0, "changed": 1, "removed": 0}, "held": 0}');
CREATE TABLE webmine_version (
	version_num VARCHAR(32) NOT NULL, 
	PRIMARY KEY (version_num)
);
INSERT INTO "webmine_version" VALUES('0010');
CREATE TABLE workers (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run_id BIGINT NOT NULL, 
	machine TEXT NOT NULL, 
	pid INTEGER NOT NULL, 
	beat_at DOUBLE NOT NULL
);
CREATE UNIQUE INDEX runs_by_name ON runs (dataset, name);
CREATE INDEX frontier_queued ON frontier (run_id, host, rank, id) WHERE state = 0;
CREATE INDEX frontier_leased ON frontier (run_id, worker_id) WHERE state = 1;
CREATE UNIQUE INDEX frontier_seen ON frontier (run_id, "key");
CREATE INDEX frontier_quotas ON frontier (run_id, quota) WHERE quota IS NOT NULL;
CREATE UNIQUE INDEX run_records_seen ON run_records (run_id, identity);
CREATE INDEX records_in_order ON records (dataset, position, id) WHERE until_run IS NULL;
CREATE INDEX records_earlier ON records (dataset, "key") WHERE until_run IS NOT NULL;
CREATE INDEX records_begun ON records (since_run);
CREATE INDEX records_ended ON records (until_run, "key") WHERE until_run IS NOT NULL;
CREATE INDEX records_current ON records (dataset, "key", identity) WHERE until_run IS NULL;
CREATE INDEX observations_by_kind ON observations (run_id, kind);
CREATE UNIQUE INDEX jobs_by_name ON jobs (name);
CREATE UNIQUE INDEX jobs_active ON jobs (dataset) WHERE ended_at IS NULL;
CREATE INDEX jobs_by_dataset ON jobs (dataset, id);
CREATE INDEX feeds_by_fingerprint ON feeds (fingerprint);
CREATE INDEX feeds_by_self_key ON feeds (self_key);
CREATE INDEX feed_addresses_by_feed ON feed_addresses (feed_id);
CREATE INDEX feed_entries_by_time ON feed_entries (posted_at);
CREATE INDEX feed_entries_by_feed ON feed_entries (feed_id, posted_at);
CREATE INDEX feed_outcomes_by_time ON feed_outcomes (tried_at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',2);
INSERT INTO "sqlite_sequence" VALUES('workers',2);
INSERT INTO "sqlite_sequence" VALUES('frontier',2);
COMMIT;
