PRAGMA application_id = 1396917591;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE attention (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        started TEXT,
        turns INTEGER NOT NULL,
        phase TEXT NOT NULL,
        held TEXT NOT NULL,
        heat TEXT NOT NULL,
        heated TEXT,
        UNIQUE (workspace, id)
    );
INSERT INTO "attention" VALUES(1,1,'attention','attention','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',2,'explore','["noon"]','[["noon", 0.9829262915010153], ["ferry", 0.8576251660040609], ["ropes", 0.8576251660040609]]','2026-06-01T00:00:00+00:00');
CREATE TABLE audit (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        at TEXT NOT NULL,
        previous TEXT NOT NULL,
        passages TEXT NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "audit" VALUES(1,1,'415806dee96b26db81f4f8bb978c2fac8b55b3cead1c03d924fbbfca852924b5','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','','[["3e9281cd04353553707592465bf83237", "0db8f02e25439462d3e4ee0fdd4b7240"]]');
INSERT INTO "audit" VALUES(2,1,'54b392f7fe425727e9268bb420344e35c82ce045ce8cdc75c2582daa3e9538ff','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','415806dee96b26db81f4f8bb978c2fac8b55b3cead1c03d924fbbfca852924b5','[["ae65646b623f6e411d66bfc384872471", "e09f5682eb604d9c827848c59e96a2b2"]]');
INSERT INTO "audit" VALUES(3,1,'e0e38c3ee5b844c6738ce2173faf41a8ddd417bc9a4553be7118d79a5cb447c6','write','user',NULL,'{"changed": {"nodes": 1, "synapses": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','54b392f7fe425727e9268bb420344e35c82ce045ce8cdc75c2582daa3e9538ff','[["d3f07e75e4ce5194daf12c3b428e9b63", "67e1c3c583d124a77dd76a4284fb3586"]]');
INSERT INTO "audit" VALUES(4,1,'1c9fdece03a7706ae517bfef5661a88396e55fc33a03e54bffbd12bbd78bc64f','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','e0e38c3ee5b844c6738ce2173faf41a8ddd417bc9a4553be7118d79a5cb447c6','[["0580071559cc87cf4846e93c69c90971", "30263678e3a55be937ccc7ef6fd519a5"]]');
INSERT INTO "audit" VALUES(5,1,'1fa0508dca16315557cf883a82a9bf9104c8be9590a46b1b65bb70c5897cae41','write','user',NULL,'{"changed": {"synapses": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','1c9fdece03a7706ae517bfef5661a88396e55fc33a03e54bffbd12bbd78bc64f','[]');
INSERT INTO "audit" VALUES(6,1,'ab60637cafe837ad05bcc5d66957aa9c46cad9da141dbcfb08935bf43454002a','write','user',NULL,'{"changed": {"hyperedges": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','1fa0508dca16315557cf883a82a9bf9104c8be9590a46b1b65bb70c5897cae41','[]');
INSERT INTO "audit" VALUES(7,1,'ea652e411f36a443fabfbf0618ca92b138ed63e291099142080b9fd71820d70a','write','user',NULL,'{"changed": {"files": 1, "nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','ab60637cafe837ad05bcc5d66957aa9c46cad9da141dbcfb08935bf43454002a','[["72fbc1ae4c499372b735b0410d093a8e", "39a76215cd7a5390c51d70f99cab4201"]]');
INSERT INTO "audit" VALUES(8,1,'ea827f4c3f042405240586a0a107b89d80c384ff3817b4df623ebb68370984b4','write','user',NULL,'{"changed": {"nodes": 2, "versions": 1}, "removed": 1}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','ea652e411f36a443fabfbf0618ca92b138ed63e291099142080b9fd71820d70a','[["5f33a305aff6efc4e2e27bcc47a30691", "cb5ede7851708bdbf883ba4929dad916"]]');
INSERT INTO "audit" VALUES(9,1,'aeadd101b8f5fa762de7f87619e2f3e00502e195ad501bdfb1086903a9b5c297','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','ea827f4c3f042405240586a0a107b89d80c384ff3817b4df623ebb68370984b4','[["ebc578d8090b1c5ee952b876057500a2", "44789c3a9320f85d96c3db7af4d9ff8f"]]');
INSERT INTO "audit" VALUES(10,1,'0dbb10504f6f4d54f424303681115df8b0f554b580fab1dd5e9c85a2e2219c19','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 1}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','aeadd101b8f5fa762de7f87619e2f3e00502e195ad501bdfb1086903a9b5c297','[]');
INSERT INTO "audit" VALUES(11,1,'7368a6ce77631622efffae32481776e467d1abdb9fc999ec8095f313ad05fa95','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','0dbb10504f6f4d54f424303681115df8b0f554b580fab1dd5e9c85a2e2219c19','[["b791ffc6455e6a4da8a668cf7a0176a5", "88e015aa632520da85d17b6ed4a0aa8d"]]');
INSERT INTO "audit" VALUES(12,1,'0ead986dfe5f49951b27f094b19fbd1575d7b6f650df1f543e83e256f9a67bf3','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','7368a6ce77631622efffae32481776e467d1abdb9fc999ec8095f313ad05fa95','[["b791ffc6455e6a4da8a668cf7a0176a5", "88e015aa632520da85d17b6ed4a0aa8d"]]');
INSERT INTO "audit" VALUES(13,1,'24c5d1a8c28b64f01891db4dfa953fd8b67e996302c83e1fc95989f10024f4c5','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','0ead986dfe5f49951b27f094b19fbd1575d7b6f650df1f543e83e256f9a67bf3','[["d178fde9296658f1d13eef9bcd556d7b", "2cc661b94053c09f6055bc41413e3d9e"]]');
INSERT INTO "audit" VALUES(14,1,'2fef6d9e7f1ebda54aef33a672efd2dd99508723d111f69a6088f9d1f1a5658e','quarantine','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','24c5d1a8c28b64f01891db4dfa953fd8b67e996302c83e1fc95989f10024f4c5','[["d178fde9296658f1d13eef9bcd556d7b", "2cc661b94053c09f6055bc41413e3d9e"]]');
INSERT INTO "audit" VALUES(15,1,'a76acd9aa8014a0b835b8bd7ac04bd0e61a051cf0ba0c2e527cd212e908a72bd','write','user',NULL,'{"changed": {"entity_rules": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2fef6d9e7f1ebda54aef33a672efd2dd99508723d111f69a6088f9d1f1a5658e','[]');
INSERT INTO "audit" VALUES(16,1,'4aab93924aa0d46b8e04237184f82c243e595846c0b2651dd15475ae65171d72','trust','user',NULL,'{"level": 0.5}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','a76acd9aa8014a0b835b8bd7ac04bd0e61a051cf0ba0c2e527cd212e908a72bd','[]');
INSERT INTO "audit" VALUES(17,1,'bad10d8e491b59856e2198795c447104686bf93802601302f2a4734303a00cf4','write','user',NULL,'{"changed": {"attention": 1, "bonds": 1, "retentions": 2, "turns": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','4aab93924aa0d46b8e04237184f82c243e595846c0b2651dd15475ae65171d72','[]');
INSERT INTO "audit" VALUES(18,1,'21c819aa2a612fddd4539fb915b1390543f707a9c4fb863b9ef0efc13eab0bbc','write','user',NULL,'{"changed": {"retentions": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','bad10d8e491b59856e2198795c447104686bf93802601302f2a4734303a00cf4','[]');
INSERT INTO "audit" VALUES(19,1,'9eb1e1b64168dad1d40c4fd9d268568ff313d728ba383e6cb59b4032f691dcf8','write','user',NULL,'{"changed": {"messages": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','21c819aa2a612fddd4539fb915b1390543f707a9c4fb863b9ef0efc13eab0bbc','[]');
INSERT INTO "audit" VALUES(20,1,'f3e019bffcbcb60eeb92364edda031337520437595b3ca9c0d276427e00459d8','chat','user',NULL,'{"outcome": "answered", "support": 0.9416, "min_support": 0.5, "model": "<lambda>", "sentences": {"supported": 1}, "rules": [], "revision": 19, "settings": {"decay": 0.8, "threshold": 0.1, "depth": 2, "rule": "guided", "width": 5, "max_lit": 2000, "agreement": 0.2, "credit": 1.0, "look_alike": 0.25, "asked_name": 0.6, "dense_weight": 0.6, "name_boost": 0.4, "name_floor": 0.9, "phrase_boost": 0.4, "sharpness": 3.0, "other_speaker": 0.5, "turn_length": 0.5, "first_turn": 0.5, "asking_turn": 0.7, "superseded": 0.3, "confine": false, "focus_energy": 0.6, "focus_radius": 2, "k": 5, "budget": null, "mmr_lambda": 1.0, "drop_duplicates": true, "use_gate": true, "use_aliases": true, "use_entities": true, "use_shared_mentions": true, "use_openings": true, "use_lower_case_names": true, "use_partial_names": true, "use_rare_words": true, "use_synapses": true, "use_hyperedges": true, "use_dialogue": true, "min_confidence": 0.0, "use_firewall": true, "use_trust": true, "max_energy": 1000.0, "max_context": 32000, "activation": 0.06, "trace_strength": 0.04, "forgetting": 0.4, "importance_weight": 0.4, "reward_weight": 1.0, "pinned": 1.5, "archived": 0.2, "heat": 0.1, "spring": 0.3, "use_learning": true, "use_hebbian": true, "use_rehearsal": true, "use_learned_groups": true, "use_causes": true, "use_working_memory": true, "learning_rate": 0.3, "link_after": 3, "max_learned_degree": 16, "rehearsal": 0.3, "group_after": 5, "cause_after": 3, "causal_window": 3600.0, "diffusion": 1.0, "energy_budget": 10.0, "working_fade": 0.15, "core_fade": 0.005, "transfer": 0.08, "replay_share": 0.3, "replay_boost": 0.01, "promote_at": 0.25, "demote_at": 0.05, "archive_at": 0.15, "archive_below": 0.01, "recency_exponent": 0.5, "spacing": 0.5, "reward_size": 0.15, "downscale_factor": 0.95, "chunk_size": 200}}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','9eb1e1b64168dad1d40c4fd9d268568ff313d728ba383e6cb59b4032f691dcf8','[["d3f07e75e4ce5194daf12c3b428e9b63", "67e1c3c583d124a77dd76a4284fb3586"], ["3e9281cd04353553707592465bf83237", "0db8f02e25439462d3e4ee0fdd4b7240"], ["0580071559cc87cf4846e93c69c90971", "30263678e3a55be937ccc7ef6fd519a5"], ["ae65646b623f6e411d66bfc384872471", "e09f5682eb604d9c827848c59e96a2b2"]]');
INSERT INTO "audit" VALUES(21,1,'654aea8279c44986ec4bda790d00654c106fc97399c8046c04c68349e80cdfdc','write','user',NULL,'{"changed": {"messages": 2}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','f3e019bffcbcb60eeb92364edda031337520437595b3ca9c0d276427e00459d8','[]');
INSERT INTO "audit" VALUES(22,1,'6272d8cb7b0fafab3bfbb43da51b10e072e1b24acf7170f1876f263d6567c87f','write','user',NULL,'{"changed": {"attention": 1, "bonds": 2, "retentions": 1, "turns": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','654aea8279c44986ec4bda790d00654c106fc97399c8046c04c68349e80cdfdc','[]');
INSERT INTO "audit" VALUES(23,1,'2d979db3e1535e02c75c2cc54b3d6961089488693799c58e0c67e8240fc08d0e','write','user',NULL,'{"changed": {"attention": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','6272d8cb7b0fafab3bfbb43da51b10e072e1b24acf7170f1876f263d6567c87f','[]');
INSERT INTO "audit" VALUES(24,1,'812b41fe707f12db924b1b0d8ba31b4c304e3da5bda1cf7ce1692e9975398423','plan','user',NULL,'{"tools": ["create_project"], "model": null, "user": "ilse", "task": "acdcc0cd43ec4651"}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2d979db3e1535e02c75c2cc54b3d6961089488693799c58e0c67e8240fc08d0e','[["d3f07e75e4ce5194daf12c3b428e9b63", "67e1c3c583d124a77dd76a4284fb3586"], ["3e9281cd04353553707592465bf83237", "0db8f02e25439462d3e4ee0fdd4b7240"], ["0580071559cc87cf4846e93c69c90971", "30263678e3a55be937ccc7ef6fd519a5"]]');
INSERT INTO "audit" VALUES(25,1,'c7a32e0231364a940b765aa3067a77afc5873a402b5bc8e9d3555995df7fe747','ticket','user',NULL,'{"step": 1, "tool": "create_project", "outcome": "issued", "ticket": "3d45b2856341cd065bdb48529ce6b075", "user": "ilse", "task": "acdcc0cd43ec4651"}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','812b41fe707f12db924b1b0d8ba31b4c304e3da5bda1cf7ce1692e9975398423','[["d3f07e75e4ce5194daf12c3b428e9b63", "67e1c3c583d124a77dd76a4284fb3586"], ["3e9281cd04353553707592465bf83237", "0db8f02e25439462d3e4ee0fdd4b7240"], ["0580071559cc87cf4846e93c69c90971", "30263678e3a55be937ccc7ef6fd519a5"]]');
INSERT INTO "audit" VALUES(26,2,'db272863727b503836e4d2e0d43ccc00ed2b79c0c1d2f2b84fe2c490ae51cbe7','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','','[["3d104112cf19966acb953e975027bee5", "0f29d9162210ae28835de506a74e83a9"]]');
INSERT INTO "audit" VALUES(27,2,'34d7a91eac172a4437f63fbb2293209ef61cae563331c541a824037e5237545b','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','db272863727b503836e4d2e0d43ccc00ed2b79c0c1d2f2b84fe2c490ae51cbe7','[["b70a5b7c0c52a5db65c4c5cdbb5cd95d", "f5bdd76359b91f313c505409a4ab81fd"]]');
INSERT INTO "audit" VALUES(28,2,'7398adc1cd4a223c4704eb07c45ec5d278bf35f2e58347a01eb26a2e3eb2f03a','write','user',NULL,'{"changed": {"nodes": 1, "synapses": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','34d7a91eac172a4437f63fbb2293209ef61cae563331c541a824037e5237545b','[["a612c523b1e855633bbec5a161e5b6b2", "98da3a44dedaf6d606eef9ffe397d55d"]]');
INSERT INTO "audit" VALUES(29,2,'7edd8914d126160c45459364ebd3f45e33e0d63bdf22958fd4bbc0f371a00a2d','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','7398adc1cd4a223c4704eb07c45ec5d278bf35f2e58347a01eb26a2e3eb2f03a','[["d06d2055f32b418ec694c4133dd64dd3", "a63b14088239186eebd22f0d656c365f"]]');
INSERT INTO "audit" VALUES(30,2,'5f86084b401befa26554e510a3d88b78abe44e44508d541c33856da33e709a1e','write','user',NULL,'{"changed": {"synapses": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','7edd8914d126160c45459364ebd3f45e33e0d63bdf22958fd4bbc0f371a00a2d','[]');
INSERT INTO "audit" VALUES(31,2,'eb116482652f30e36f5a59adbf413379df8a5459f664cba532eab205ff459f3b','write','user',NULL,'{"changed": {"hyperedges": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','5f86084b401befa26554e510a3d88b78abe44e44508d541c33856da33e709a1e','[]');
CREATE TABLE bonds (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        source INTEGER NOT NULL REFERENCES nodes,
        target INTEGER NOT NULL REFERENCES nodes,
        as_of TEXT NOT NULL,
        touched TEXT NOT NULL,
        day REAL NOT NULL,
        week REAL NOT NULL,
        month REAL NOT NULL,
        coactivations INTEGER NOT NULL,
        is_link INTEGER NOT NULL,
        forward INTEGER NOT NULL,
        backward INTEGER NOT NULL,
        ordered TEXT,
        source_leads INTEGER NOT NULL,
        target_leads INTEGER NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "bonds" VALUES(1,1,'wb:bond:7a4edf5ce9ebd2c2','bond','learned',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',1,4,'2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',0.000524235189575311,4.49344448207409600387e-03,6.51982320328350573035e-01,3,1,0,0,NULL,0,0);
INSERT INTO "bonds" VALUES(2,1,'wb:bond:2b856e3d5579ff9c','bond','learned',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',1,3,'2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',0.0,0.0,0.0,0,0,1,0,'2026-06-01T00:00:00+00:00',0,0);
INSERT INTO "bonds" VALUES(3,1,'wb:bond:97ca1c7ec7d6d357','bond','learned',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',3,4,'2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',0.0,0.0,0.0,0,0,0,1,'2026-06-01T00:00:00+00:00',0,0);
CREATE TABLE changes (
        workspace INTEGER NOT NULL REFERENCES workspaces,
        revision INTEGER NOT NULL,
        record_table TEXT NOT NULL,
        record_key INTEGER NOT NULL,
        PRIMARY KEY (workspace, revision, record_table, record_key)
    ) WITHOUT ROWID;
INSERT INTO "changes" VALUES(1,1,'nodes',1);
INSERT INTO "changes" VALUES(1,1,'stamp',1404853440532952201);
INSERT INTO "changes" VALUES(1,2,'nodes',2);
INSERT INTO "changes" VALUES(1,2,'stamp',3289513013305235877);
INSERT INTO "changes" VALUES(1,3,'nodes',3);
INSERT INTO "changes" VALUES(1,3,'stamp',8587506903833556220);
INSERT INTO "changes" VALUES(1,3,'synapses',1);
INSERT INTO "changes" VALUES(1,4,'nodes',4);
INSERT INTO "changes" VALUES(1,4,'stamp',8735236351413266261);
INSERT INTO "changes" VALUES(1,5,'stamp',897917462753777787);
INSERT INTO "changes" VALUES(1,5,'synapses',2);
INSERT INTO "changes" VALUES(1,6,'hyperedges',1);
INSERT INTO "changes" VALUES(1,6,'stamp',207540584156637088);
INSERT INTO "changes" VALUES(1,7,'files',1);
INSERT INTO "changes" VALUES(1,7,'nodes',5);
INSERT INTO "changes" VALUES(1,7,'stamp',3216926294020857081);
INSERT INTO "changes" VALUES(1,8,'nodes',5);
INSERT INTO "changes" VALUES(1,8,'nodes',6);
INSERT INTO "changes" VALUES(1,8,'stamp',408971831290160146);
INSERT INTO "changes" VALUES(1,8,'versions',1);
INSERT INTO "changes" VALUES(1,9,'nodes',7);
INSERT INTO "changes" VALUES(1,9,'stamp',6362422273361736484);
INSERT INTO "changes" VALUES(1,10,'nodes',7);
INSERT INTO "changes" VALUES(1,10,'stamp',2463176348324088490);
INSERT INTO "changes" VALUES(1,11,'nodes',8);
INSERT INTO "changes" VALUES(1,11,'stamp',248718426208280367);
INSERT INTO "changes" VALUES(1,12,'nodes',8);
INSERT INTO "changes" VALUES(1,12,'stamp',5648295287150474758);
INSERT INTO "changes" VALUES(1,13,'nodes',9);
INSERT INTO "changes" VALUES(1,13,'stamp',3360546253918027051);
INSERT INTO "changes" VALUES(1,14,'screenings',1);
INSERT INTO "changes" VALUES(1,14,'stamp',5454655148587964187);
INSERT INTO "changes" VALUES(1,15,'entity_rules',1);
INSERT INTO "changes" VALUES(1,15,'stamp',5320220987025288297);
INSERT INTO "changes" VALUES(1,16,'preferences',1);
INSERT INTO "changes" VALUES(1,16,'stamp',7755424588175075186);
INSERT INTO "changes" VALUES(1,17,'attention',1);
INSERT INTO "changes" VALUES(1,17,'bonds',1);
INSERT INTO "changes" VALUES(1,17,'retentions',1);
INSERT INTO "changes" VALUES(1,17,'retentions',2);
INSERT INTO "changes" VALUES(1,17,'stamp',5716716192493116960);
INSERT INTO "changes" VALUES(1,17,'turns',1);
INSERT INTO "changes" VALUES(1,18,'retentions',1);
INSERT INTO "changes" VALUES(1,18,'stamp',4641430277026361899);
INSERT INTO "changes" VALUES(1,19,'messages',1);
INSERT INTO "changes" VALUES(1,19,'stamp',1895493072929785269);
INSERT INTO "changes" VALUES(1,20,'messages',1);
INSERT INTO "changes" VALUES(1,20,'messages',2);
INSERT INTO "changes" VALUES(1,20,'stamp',5948899616851681181);
INSERT INTO "changes" VALUES(1,21,'attention',1);
INSERT INTO "changes" VALUES(1,21,'bonds',2);
INSERT INTO "changes" VALUES(1,21,'bonds',3);
INSERT INTO "changes" VALUES(1,21,'retentions',3);
INSERT INTO "changes" VALUES(1,21,'stamp',8440350777002797764);
INSERT INTO "changes" VALUES(1,21,'turns',2);
INSERT INTO "changes" VALUES(1,22,'attention',1);
INSERT INTO "changes" VALUES(1,22,'stamp',8881261554375145663);
INSERT INTO "changes" VALUES(2,1,'nodes',10);
INSERT INTO "changes" VALUES(2,1,'stamp',577039842452938894);
INSERT INTO "changes" VALUES(2,2,'nodes',11);
INSERT INTO "changes" VALUES(2,2,'stamp',8219982485096434430);
INSERT INTO "changes" VALUES(2,3,'nodes',12);
INSERT INTO "changes" VALUES(2,3,'stamp',4071380216095586568);
INSERT INTO "changes" VALUES(2,3,'synapses',3);
INSERT INTO "changes" VALUES(2,4,'nodes',13);
INSERT INTO "changes" VALUES(2,4,'stamp',2890328588806979298);
INSERT INTO "changes" VALUES(2,5,'stamp',740050003373992772);
INSERT INTO "changes" VALUES(2,5,'synapses',4);
INSERT INTO "changes" VALUES(2,6,'hyperedges',2);
INSERT INTO "changes" VALUES(2,6,'stamp',7097517872701545260);
CREATE TABLE entity_rules (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        name TEXT NOT NULL,
        value TEXT NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "entity_rules" VALUES(1,1,'wb:rule:146f32901984ebbb','merge','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','the ferrywoman','Ilse Marrow');
CREATE TABLE files (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "files" VALUES(1,1,'/notes/bell.md','file','document',NULL,'{"chunk_size": 100}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00');
CREATE TABLE hyperedges (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        label TEXT NOT NULL,
        weight REAL NOT NULL,
        salience REAL NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "hyperedges" VALUES(1,1,'wb:group:94daf91bf9d2d59a','group','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','crossing',1.0,0.5);
INSERT INTO "hyperedges" VALUES(2,2,'wb:group:94daf91bf9d2d59a','group','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','crossing',1.0,0.5);
CREATE TABLE members (
        hyperedge INTEGER NOT NULL REFERENCES hyperedges ON DELETE CASCADE,
        node INTEGER NOT NULL REFERENCES nodes,
        PRIMARY KEY (hyperedge, node)
    ) WITHOUT ROWID;
INSERT INTO "members" VALUES(1,1);
INSERT INTO "members" VALUES(1,3);
INSERT INTO "members" VALUES(1,4);
INSERT INTO "members" VALUES(2,10);
INSERT INTO "members" VALUES(2,12);
INSERT INTO "members" VALUES(2,13);
CREATE TABLE messages (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        conversation TEXT NOT NULL,
        role TEXT NOT NULL,
        text TEXT NOT NULL,
        at TEXT NOT NULL,
        drew_on TEXT NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "messages" VALUES(1,1,'wb:message:044fb304cf93aab3','message','user',NULL,'{"subject": []}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','quay','user','When does the ferry leave?','2026-06-01T00:00:00+00:00','["noon", "ferry", "ropes", "dawn"]');
INSERT INTO "messages" VALUES(2,1,'wb:message:044fb304cf93aab3:reply','message','model',NULL,'{"status": "answered", "reason": null, "model": "<lambda>", "blocked_at": null, "sentences": [{"span": [0, 12], "status": "supported", "reason": null, "citations": [{"number": 1, "id": "noon", "title": null, "source": "timetable", "quote": "The ferry leaves at noon.", "supported": true}]}]}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','quay','assistant','At noon [1].','2026-06-01T00:00:00+00:00','["noon", "ferry", "ropes", "dawn"]');
CREATE TABLE nodes (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        text TEXT NOT NULL,
        title TEXT,
        source TEXT,
        document TEXT,
        span TEXT,
        links TEXT NOT NULL,
        names TEXT NOT NULL,
        speaker TEXT,
        thread TEXT,
        at TEXT,
        memory_type TEXT,
        importance REAL,
        salt BLOB NOT NULL DEFAULT (randomblob(16)),
        UNIQUE (workspace, id)
    );
INSERT INTO "nodes" VALUES(1,1,'ferry','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','Ilse Marrow keeps the ferry at Tarn Quay.','Ferry',NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'B67518D12B372CA984362C11B6A259EE');
INSERT INTO "nodes" VALUES(2,1,'dawn','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The ferry leaves at dawn.',NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,'factual',0.8,X'22718BD1DB85A03A50117649586DEF59');
INSERT INTO "nodes" VALUES(3,1,'noon','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The ferry leaves at noon.',NULL,'timetable',NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'3F368A42AD893E5D7A70A09A7C82C8F2');
INSERT INTO "nodes" VALUES(4,1,'ropes','passage','user',NULL,'{"n": 2}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','Zoë mends the ropes.',NULL,NULL,NULL,NULL,'[]','[]','Ilse','quay',NULL,NULL,NULL,X'A29B849E9F1C705CA8CC4F42F27F05D4');
INSERT INTO "nodes" VALUES(6,1,'wb:passage:4771763821f48a1c','passage','document','/notes/bell.md','{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The bell rings three times.','bell','/notes/bell.md:1','/notes/bell.md','[0, 27]','[]','[]',NULL,NULL,NULL,NULL,NULL,X'01A8D026AF1234A7AF21F890FC026FDD');
INSERT INTO "nodes" VALUES(8,1,'tide','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The tide table hangs by the door.',NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'AADAF62250A820678F0CBC07CD5C803F');
INSERT INTO "nodes" VALUES(9,1,'rumour','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The quay is closed for good.',NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'632FE14734FBE70E596DC5E00303E71E');
INSERT INTO "nodes" VALUES(10,2,'ferry','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','Ilse Marrow keeps the ferry at Tarn Quay.','Ferry',NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'8075508437FBD383B61952BF0CB06A30');
INSERT INTO "nodes" VALUES(11,2,'dawn','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The ferry leaves at dawn.',NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,'factual',0.8,X'6EF1D7F171D188A9FF33C4E429E9B8CF');
INSERT INTO "nodes" VALUES(12,2,'noon','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The ferry leaves at noon.',NULL,'timetable',NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'C313218DE89A5114141B846C4F5EFDE0');
INSERT INTO "nodes" VALUES(13,2,'ropes','passage','user',NULL,'{"n": 2}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','Zoë mends the ropes.',NULL,NULL,NULL,NULL,'[]','[]','Ilse','quay',NULL,NULL,NULL,X'B3E4E60970669ECA5C68A90424AFA04A');
CREATE TABLE pending_erasures (key INTEGER PRIMARY KEY AUTOINCREMENT);
INSERT INTO "pending_erasures" VALUES(2);
CREATE TABLE preferences (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "preferences" VALUES(1,1,'trust','preference','user',NULL,'{"timetable": 0.5}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00');
CREATE TABLE retentions (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        as_of TEXT NOT NULL,
        since TEXT NOT NULL,
        refreshed TEXT NOT NULL,
        slept TEXT,
        working REAL NOT NULL,
        core REAL NOT NULL,
        pending REAL NOT NULL,
        peak REAL NOT NULL,
        layer TEXT NOT NULL,
        pinned INTEGER NOT NULL,
        uses TEXT NOT NULL,
        older_uses INTEGER NOT NULL,
        spacing REAL NOT NULL,
        reward REAL NOT NULL,
        leads INTEGER NOT NULL,
        position TEXT,
        UNIQUE (workspace, id)
    );
INSERT INTO "retentions" VALUES(1,1,'ferry','retention','learned',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',NULL,1.0,0.0,0.0,0.0,'working',1,'2026-06-01T00:00:00+00:00 2026-06-01T00:00:00+00:00',0,1.0,0.0,1,'[0.18324752046886703, 0.6885657508252768, 0.39698167186394717]');
INSERT INTO "retentions" VALUES(2,1,'ropes','retention','learned',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',NULL,1.0,0.0,0.0,0.0,'working',0,'2026-06-01T00:00:00+00:00 2026-06-01T00:00:00+00:00',0,1.0,0.0,1,'[-0.3579369150741959, 0.7305900922620997, 0.058448068223715635]');
INSERT INTO "retentions" VALUES(3,1,'noon','retention','learned',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',NULL,1.0,0.0,0.0,0.0,'working',0,'2026-06-01T00:00:00+00:00 2026-06-01T00:00:00+00:00',0,1.0,0.0,1,NULL);
CREATE TABLE retired_vectors (content_hash BLOB PRIMARY KEY) WITHOUT ROWID;
INSERT INTO "retired_vectors" VALUES(X'6F776E3A8EC0BBD2A5FF6647BAD9846A646B4638');
CREATE TABLE screenings (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        state TEXT NOT NULL,
        rules TEXT NOT NULL,
        digest TEXT NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "screenings" VALUES(1,1,'rumour','screening','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','quarantined','[]','5b0805199abc0e803dc64cf8b6e3b60a');
CREATE TABLE synapses (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        source INTEGER NOT NULL REFERENCES nodes,
        target INTEGER NOT NULL REFERENCES nodes,
        weight REAL NOT NULL,
        learned_weight REAL NOT NULL,
        directed INTEGER NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "synapses" VALUES(1,1,'wb:synapse:cf0ac6aaf3a9d36f','supersedes','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',3,2,1.0,0.0,1);
INSERT INTO "synapses" VALUES(2,1,'wb:synapse:b2b30ce4f5f1ed7c','needs','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',1,4,0.5,0.0,1);
INSERT INTO "synapses" VALUES(3,2,'wb:synapse:cf0ac6aaf3a9d36f','supersedes','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',12,11,1.0,0.0,1);
INSERT INTO "synapses" VALUES(4,2,'wb:synapse:b2b30ce4f5f1ed7c','needs','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',10,13,0.5,0.0,1);
CREATE TABLE tasks (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
        workspace INTEGER NOT NULL REFERENCES workspaces,
        id TEXT NOT NULL UNIQUE,
        user TEXT NOT NULL,
        status TEXT NOT NULL,
        body TEXT NOT NULL
    );
INSERT INTO "tasks" VALUES(1,1,'acdcc0cd43ec4651','ilse','waiting','{"id": "acdcc0cd43ec4651", "user": "ilse", "place": "d998dd258652c33f6cd3fa0518c996d3b5305c7b3c82472f9d713f22a0c8d298", "goal": "Plan the repairs", "steps": [{"tool": "create_project", "arguments": {"name": "Repairs", "description": "", "members": []}, "reason": "", "rule": "gate", "impact": "Creates the project ''Repairs''.", "diff": "", "status": "waiting", "output": null, "error": null}], "seconds_left": 300.0, "due": 1780272330.0, "model": null, "evidence": ["noon", "ferry", "ropes"], "drew_on": ["noon", "ferry", "ropes"], "notes": ["wb:note:a027680087bcd807", "wb:note:8bcb0ca3e01fc885"], "position": 0, "basis": "6e2222cdb3aea7c50d80b46cff40dbc8ddafae2e6065332fc93337cf34e8760c", "status": "waiting", "reason": null, "is_erased": false}');
CREATE TABLE tickets (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
        workspace INTEGER NOT NULL REFERENCES workspaces,
        id TEXT NOT NULL UNIQUE,
        task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
        state TEXT NOT NULL,
        expires TEXT NOT NULL,
        seal TEXT NOT NULL
    );
INSERT INTO "tickets" VALUES(1,1,'3d45b2856341cd065bdb48529ce6b075','acdcc0cd43ec4651','pending','2026-06-01T00:15:00+00:00','892e648033b7e068a0db51d58d17c9d7e6e2fec61c37a149b77e7846cbea3ed9');
CREATE TABLE turns (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        number INTEGER NOT NULL,
        at TEXT NOT NULL,
        used TEXT NOT NULL,
        events TEXT NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "turns" VALUES(1,1,'1','turn','learned',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',1,'2026-06-01T00:00:00+00:00','["ferry", "ropes"]','["ferry", "ropes"]');
INSERT INTO "turns" VALUES(2,1,'2','turn','learned',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',2,'2026-06-01T00:00:00+00:00','["noon"]','["noon"]');
CREATE TABLE vectors (
        node INTEGER PRIMARY KEY REFERENCES nodes ON DELETE CASCADE,
        content_hash BLOB NOT NULL,
        vectors BLOB NOT NULL
    );
INSERT INTO "vectors" VALUES(8,X'6F776E3AFB8EDE4563869B9B230FAD36BE8D877E',X'02000000000000000000803F');
INSERT INTO "vectors" VALUES(10,X'FF56FB0EDFC919228569532EE2A070F4',X'0500000048590B3FEB05513F0000000048590B3E48590B3E');
INSERT INTO "vectors" VALUES(11,X'59CA9689AF397C86C98FBD6288A658BB',X'050000009A99193FCDCC4C3F000000000000000000000000');
INSERT INTO "vectors" VALUES(12,X'2BD2BDC6E3CBECC33863698797412AE5',X'05000000EB05D13EEB05513F00000000EB05D13E00000000');
INSERT INTO "vectors" VALUES(13,X'5D584FA4333FC2BBC77C21F5F5FF2E33',X'05000000000000002EF9643F000000002EF9E43E00000000');
CREATE TABLE versions (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        node TEXT NOT NULL,
        successor TEXT,
        source TEXT,
        ruled TEXT NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "versions" VALUES(1,1,'wb:version:e64d58324e5e4d8d','edited','document','/notes/bell.md','{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','wb:passage:56b3a99a0959be36','wb:passage:4771763821f48a1c','/notes/bell.md:1','[]');
CREATE TABLE workspaces (
        key INTEGER PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        revision INTEGER NOT NULL DEFAULT 0,
        audit_head TEXT NOT NULL DEFAULT '',
        embedder TEXT,
        embedder_is_custom INTEGER NOT NULL DEFAULT 0
    );
INSERT INTO "workspaces" VALUES(1,'words',22,'c7a32e0231364a940b765aa3067a77afc5873a402b5bc8e9d3555995df7fe747',NULL,0);
INSERT INTO "workspaces" VALUES(2,'vectors',6,'eb116482652f30e36f5a59adbf413379df8a5459f664cba532eab205ff459f3b','vowels',1);
CREATE INDEX nodes_by_document ON nodes (workspace, document) WHERE document IS NOT NULL;
CREATE INDEX vectors_by_content ON vectors (content_hash);
CREATE INDEX synapses_by_source ON synapses (source, target);
CREATE INDEX synapses_by_target ON synapses (target);
CREATE INDEX members_by_node ON members (node);
CREATE INDEX nodes_by_file ON nodes (workspace, file) WHERE file IS NOT NULL;
CREATE INDEX synapses_by_file ON synapses (workspace, file) WHERE file IS NOT NULL;
CREATE INDEX hyperedges_by_file ON hyperedges (workspace, file) WHERE file IS NOT NULL;
CREATE INDEX bonds_by_source ON bonds (source);
CREATE INDEX bonds_by_target ON bonds (target);
CREATE INDEX messages_by_conversation ON messages (workspace, conversation, key);
CREATE INDEX audit_in_order ON audit (workspace, key);
CREATE INDEX tickets_by_task ON tickets (task);
CREATE UNIQUE INDEX one_ticket_at_a_time ON tickets (task) WHERE state = 'pending';
CREATE INDEX versions_by_node ON versions (workspace, node);
CREATE INDEX versions_by_successor ON versions (workspace, successor);
CREATE INDEX versions_by_file ON versions (workspace, file) WHERE file IS NOT NULL;
CREATE TRIGGER audit_is_kept BEFORE DELETE ON audit
        BEGIN SELECT RAISE(ABORT, 'The audit log is append-only'); END;
CREATE TRIGGER audit_is_fixed BEFORE UPDATE ON audit
        BEGIN SELECT RAISE(ABORT, 'The audit log is append-only'); END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('nodes',13);
INSERT INTO "sqlite_sequence" VALUES('audit',31);
INSERT INTO "sqlite_sequence" VALUES('synapses',4);
INSERT INTO "sqlite_sequence" VALUES('hyperedges',2);
INSERT INTO "sqlite_sequence" VALUES('files',1);
INSERT INTO "sqlite_sequence" VALUES('versions',1);
INSERT INTO "sqlite_sequence" VALUES('pending_erasures',2);
INSERT INTO "sqlite_sequence" VALUES('screenings',1);
INSERT INTO "sqlite_sequence" VALUES('entity_rules',1);
INSERT INTO "sqlite_sequence" VALUES('preferences',1);
INSERT INTO "sqlite_sequence" VALUES('turns',2);
INSERT INTO "sqlite_sequence" VALUES('retentions',3);
INSERT INTO "sqlite_sequence" VALUES('bonds',3);
INSERT INTO "sqlite_sequence" VALUES('attention',1);
INSERT INTO "sqlite_sequence" VALUES('messages',2);
INSERT INTO "sqlite_sequence" VALUES('tasks',2);
INSERT INTO "sqlite_sequence" VALUES('tickets',1);
COMMIT;
