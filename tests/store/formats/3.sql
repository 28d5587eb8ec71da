PRAGMA application_id = 1396917591;
PRAGMA user_version = 3;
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
INSERT INTO "audit" VALUES(1,1,'0dbd8697ae42971d62d2fb7f5c4bc583cfcbeac91f30def7c9897ab2f908fda6','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','','[["f097996a51b99db259bed4706b79e747", "2b4f84091f9ae30205fd363fb0680600"]]');
INSERT INTO "audit" VALUES(2,1,'c6cd798fc34b8c403af5b3813404edea49091a87a5deb242ecc8eaee560be934','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','0dbd8697ae42971d62d2fb7f5c4bc583cfcbeac91f30def7c9897ab2f908fda6','[["dda6e5261c62acb02eb4e4b849fcfc23", "6dec430b99b1bada90dc15d914b929ea"]]');
INSERT INTO "audit" VALUES(3,1,'33d62b7d94be2d0bbbbd83db5432fbe5228f90b7db8fcd505de335b37a2540f4','write','user',NULL,'{"changed": {"nodes": 1, "synapses": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','c6cd798fc34b8c403af5b3813404edea49091a87a5deb242ecc8eaee560be934','[["bfc8e822aa53efd59a2afebc2f0a03d8", "32e43aed5641912833c56fbcb3fe9c86"]]');
INSERT INTO "audit" VALUES(4,1,'2f13ab536aa02b4eb60b1d3494779d16b803fbd8f6c474bc415f5d336b25c07d','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','33d62b7d94be2d0bbbbd83db5432fbe5228f90b7db8fcd505de335b37a2540f4','[["700f6a6ffdaee776dd9bd9d6003c54eb", "12e724d7f1a7d6e09a0f5658e2ef967b"]]');
INSERT INTO "audit" VALUES(5,1,'3e36ceb1a5fc949e40bd9ef4cdce6b2f4fbbb456b4ef42c787f26957cded8ae4','write','user',NULL,'{"changed": {"synapses": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2f13ab536aa02b4eb60b1d3494779d16b803fbd8f6c474bc415f5d336b25c07d','[]');
INSERT INTO "audit" VALUES(6,1,'cc30037ea616e80c9aaf54ed460160e8f20a3aae0e9310cd0373a9ae00436890','write','user',NULL,'{"changed": {"hyperedges": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','3e36ceb1a5fc949e40bd9ef4cdce6b2f4fbbb456b4ef42c787f26957cded8ae4','[]');
INSERT INTO "audit" VALUES(7,1,'6e23252e5b2e3d0a338b784a64a2faa7ceb9a950d6b056a89be5cd009598b75c','write','user',NULL,'{"changed": {"files": 1, "nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','cc30037ea616e80c9aaf54ed460160e8f20a3aae0e9310cd0373a9ae00436890','[["fce6c05ca15ef023727c637625c3400b", "c65451aa564e4fbe46f33ea510b6df43"]]');
INSERT INTO "audit" VALUES(8,1,'b73000121d76558270d007902d6d3552cbfe800728a31e8761993683f9811667','write','user',NULL,'{"changed": {"nodes": 2, "versions": 1}, "removed": 1}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','6e23252e5b2e3d0a338b784a64a2faa7ceb9a950d6b056a89be5cd009598b75c','[["df4df46447ff8edb5cec3240cf6b8d15", "730570aa2e16cb36296c329b51a28981"]]');
INSERT INTO "audit" VALUES(9,1,'05f613402c10aa0b9e67d98a1a4f29ecdc1d9c92fbf0a45391a729d12cbe6f4f','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','b73000121d76558270d007902d6d3552cbfe800728a31e8761993683f9811667','[["f8f2b6a5796c671643524203902fb320", "206d8078b02b2089e9916e567466cbea"]]');
INSERT INTO "audit" VALUES(10,1,'fb0bfcb4a2bc4ca8f4dd97f5ee2f27c332c89d153f917873a1a8add00ba2171a','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 1}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','05f613402c10aa0b9e67d98a1a4f29ecdc1d9c92fbf0a45391a729d12cbe6f4f','[]');
INSERT INTO "audit" VALUES(11,1,'75cb5e4f88701bbcd3176e4bbdf7d5c9a4dd9d6930e470dfae80c8d97c4c18bc','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','fb0bfcb4a2bc4ca8f4dd97f5ee2f27c332c89d153f917873a1a8add00ba2171a','[["0bf9c4bb269c56e2b3b1d4e528ce2715", "97d3692f5520d3ec5bd586fa563bd287"]]');
INSERT INTO "audit" VALUES(12,1,'4ec9599ad2c908984e1d8a3f024d91e1d25085ce1c607c9e60bf64e78abacec5','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','75cb5e4f88701bbcd3176e4bbdf7d5c9a4dd9d6930e470dfae80c8d97c4c18bc','[["0bf9c4bb269c56e2b3b1d4e528ce2715", "97d3692f5520d3ec5bd586fa563bd287"]]');
INSERT INTO "audit" VALUES(13,1,'f81c5a537e8cd1b97d75a6ca566a9105b5835297a4543cbe06558768f81e1083','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','4ec9599ad2c908984e1d8a3f024d91e1d25085ce1c607c9e60bf64e78abacec5','[["80d4e66f747bc719cc6186303ee8f2b1", "3929a3f387c2ffffc7fd3cd6f6585ba3"]]');
INSERT INTO "audit" VALUES(14,1,'2db6b4dc240f121e2bebb994410f79722f534a9baf74a8f84f3da74d2b1fbf95','quarantine','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','f81c5a537e8cd1b97d75a6ca566a9105b5835297a4543cbe06558768f81e1083','[["80d4e66f747bc719cc6186303ee8f2b1", "3929a3f387c2ffffc7fd3cd6f6585ba3"]]');
INSERT INTO "audit" VALUES(15,1,'1147c27d4453b57c9a6aba463ad43d36e8816259aea6c0114de9cb62775546ab','write','user',NULL,'{"changed": {"entity_rules": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2db6b4dc240f121e2bebb994410f79722f534a9baf74a8f84f3da74d2b1fbf95','[]');
INSERT INTO "audit" VALUES(16,1,'e5151720ba11c67f998d87806d4f999a5c75aa4108da1e050c87b505cefc6306','trust','user',NULL,'{"level": 0.5}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','1147c27d4453b57c9a6aba463ad43d36e8816259aea6c0114de9cb62775546ab','[]');
INSERT INTO "audit" VALUES(17,1,'839aa82fb0d578cf6e7f0c4c6fdf9384ddb094a7f5a39d7f65c4cb0cef8fdfc7','write','user',NULL,'{"changed": {"attention": 1, "bonds": 1, "retentions": 2, "turns": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','e5151720ba11c67f998d87806d4f999a5c75aa4108da1e050c87b505cefc6306','[]');
INSERT INTO "audit" VALUES(18,1,'0519947833ef419f738f116b73d913de7411655da2d30cdd4fcd902386bedda0','write','user',NULL,'{"changed": {"retentions": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','839aa82fb0d578cf6e7f0c4c6fdf9384ddb094a7f5a39d7f65c4cb0cef8fdfc7','[]');
INSERT INTO "audit" VALUES(19,1,'ca1d95771152a06b6deedca62307a1b78767c6595b5f95b871e4cf9de650bd5a','write','user',NULL,'{"changed": {"messages": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','0519947833ef419f738f116b73d913de7411655da2d30cdd4fcd902386bedda0','[]');
INSERT INTO "audit" VALUES(20,1,'de03e53ec15d10877f60e12fb9d11c082c24096cc1357ff05c06ac17c73a98ae','chat','user',NULL,'{"outcome": "answered", "support": 0.9416, "min_support": 0.5, "model": "<lambda>", "sentences": {"supported": 1}, "rules": [], "revision": 19, "settings": {"decay": 0.8, "threshold": 0.1, "depth": 2, "rule": "guided", "width": 5, "max_lit": 2000, "agreement": 0.2, "credit": 1.0, "look_alike": 0.25, "asked_name": 0.6, "dense_weight": 0.6, "name_boost": 0.4, "name_floor": 0.9, "phrase_boost": 0.4, "sharpness": 3.0, "other_speaker": 0.5, "turn_length": 0.5, "first_turn": 0.5, "asking_turn": 0.7, "aside": 0.4, "superseded": 0.3, "rerank": null, "confine": false, "focus_energy": 0.6, "focus_radius": 2, "k": 5, "budget": null, "mmr_lambda": 1.0, "drop_duplicates": true, "use_gate": true, "use_aliases": true, "use_entities": true, "use_shared_mentions": true, "use_openings": true, "use_lower_case_names": true, "use_partial_names": true, "use_rare_words": true, "use_synapses": true, "use_hyperedges": true, "use_dialogue": true, "use_time": true, "min_confidence": 0.0, "use_firewall": true, "use_trust": true, "trust_weight": 0.0, "max_energy": 1000.0, "max_context": 32000, "activation": 0.06, "trace_strength": 0.04, "forgetting": 0.4, "importance_weight": 0.4, "reward_weight": 1.0, "pinned": 1.5, "archived": 0.2, "heat": 0.1, "spring": 0.3, "use_learning": true, "use_hebbian": true, "use_rehearsal": true, "use_learned_groups": true, "use_causes": true, "use_working_memory": true, "learning_rate": 0.3, "link_after": 3, "max_learned_degree": 16, "rehearsal": 0.3, "group_after": 5, "cause_after": 3, "causal_window": 3600.0, "diffusion": 1.0, "energy_budget": 10.0, "working_fade": 0.15, "core_fade": 0.005, "transfer": 0.08, "replay_share": 0.3, "replay_boost": 0.01, "promote_at": 0.25, "demote_at": 0.05, "archive_at": 0.15, "archive_below": 0.01, "recency_exponent": 0.5, "spacing": 0.5, "reward_size": 0.15, "downscale_factor": 0.95, "chunk_size": 200}}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','ca1d95771152a06b6deedca62307a1b78767c6595b5f95b871e4cf9de650bd5a','[["bfc8e822aa53efd59a2afebc2f0a03d8", "32e43aed5641912833c56fbcb3fe9c86"], ["f097996a51b99db259bed4706b79e747", "2b4f84091f9ae30205fd363fb0680600"], ["700f6a6ffdaee776dd9bd9d6003c54eb", "12e724d7f1a7d6e09a0f5658e2ef967b"], ["dda6e5261c62acb02eb4e4b849fcfc23", "6dec430b99b1bada90dc15d914b929ea"]]');
INSERT INTO "audit" VALUES(21,1,'199652ada4c0ba91b6ec16dc166180814402849e27c9af1b852e0745993b21ca','write','user',NULL,'{"changed": {"messages": 2}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','de03e53ec15d10877f60e12fb9d11c082c24096cc1357ff05c06ac17c73a98ae','[]');
INSERT INTO "audit" VALUES(22,1,'b969694771fc69d150512e325f4d540dfc8d5405e3e0f7c3ddb888e10a0cc89e','write','user',NULL,'{"changed": {"attention": 1, "bonds": 2, "retentions": 1, "turns": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','199652ada4c0ba91b6ec16dc166180814402849e27c9af1b852e0745993b21ca','[]');
INSERT INTO "audit" VALUES(23,1,'c082e65ce2ec9dcfa092b38455c2f94865203d86157a7fa50fbc14dd8db4a58b','write','user',NULL,'{"changed": {"attention": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','b969694771fc69d150512e325f4d540dfc8d5405e3e0f7c3ddb888e10a0cc89e','[]');
INSERT INTO "audit" VALUES(24,1,'519e9b11f5b023cc5a8e1dd06ff5a4073334a0858e931dcbbc836055346e9ea0','plan','user',NULL,'{"tools": ["create_project"], "model": null, "user": "ilse", "task": "6d316044cdde6485"}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','c082e65ce2ec9dcfa092b38455c2f94865203d86157a7fa50fbc14dd8db4a58b','[["bfc8e822aa53efd59a2afebc2f0a03d8", "32e43aed5641912833c56fbcb3fe9c86"], ["f097996a51b99db259bed4706b79e747", "2b4f84091f9ae30205fd363fb0680600"], ["700f6a6ffdaee776dd9bd9d6003c54eb", "12e724d7f1a7d6e09a0f5658e2ef967b"]]');
INSERT INTO "audit" VALUES(25,1,'f6ddc675ddf0a6422fc9f7c8a67db125057ab5682619ffd84902000a42da3b50','ticket','user',NULL,'{"step": 1, "tool": "create_project", "outcome": "issued", "ticket": "87df5d0bb6a0fecf644b124fd39b04f6", "user": "ilse", "task": "6d316044cdde6485"}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','519e9b11f5b023cc5a8e1dd06ff5a4073334a0858e931dcbbc836055346e9ea0','[["bfc8e822aa53efd59a2afebc2f0a03d8", "32e43aed5641912833c56fbcb3fe9c86"], ["f097996a51b99db259bed4706b79e747", "2b4f84091f9ae30205fd363fb0680600"], ["700f6a6ffdaee776dd9bd9d6003c54eb", "12e724d7f1a7d6e09a0f5658e2ef967b"]]');
INSERT INTO "audit" VALUES(26,2,'d679ed83f9444aa657af9b5e2cedc68bfb5315b207a391c1db63c58b9aafa385','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','','[["00766f91e04414de4435ed9903b1e62b", "aefe58ccf47fb6dcd51cb14c2b148d02"]]');
INSERT INTO "audit" VALUES(27,2,'f74d922fcb59945eeb779e2bb9e6434daf35eff962173cc34946dba04dd5291b','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','d679ed83f9444aa657af9b5e2cedc68bfb5315b207a391c1db63c58b9aafa385','[["4faea8d18532b17b3f88011bfd4e1432", "c9f0985d283bc70b9eb0b1a16fc13083"]]');
INSERT INTO "audit" VALUES(28,2,'5832a7ddc77e3db5082915788bb40e0eca4a2d65c96b159033b9740bf4f39ca2','write','user',NULL,'{"changed": {"nodes": 1, "synapses": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','f74d922fcb59945eeb779e2bb9e6434daf35eff962173cc34946dba04dd5291b','[["62538158ce2fb0bb3d244059f9177e0d", "b18e2f2b08f544f0eede4698cb061837"]]');
INSERT INTO "audit" VALUES(29,2,'cce5da1bf4332880f44a4186e20941b267eed4ffaedb0c25f648994ec1f72b28','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','5832a7ddc77e3db5082915788bb40e0eca4a2d65c96b159033b9740bf4f39ca2','[["be5dc01355d0e10346bb9f658b0fc33f", "57dbe7e121e4385b503c0e0aa4cc7183"]]');
INSERT INTO "audit" VALUES(30,2,'fd579d7c8b1588238058921b16e83d3b01d7bef0876b763634e5b16799b868eb','write','user',NULL,'{"changed": {"synapses": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','cce5da1bf4332880f44a4186e20941b267eed4ffaedb0c25f648994ec1f72b28','[]');
INSERT INTO "audit" VALUES(31,2,'40e6aee2f730cbe06f97a259e8026c95bba6b0b0f65a937e5677471fecbc23d4','write','user',NULL,'{"changed": {"hyperedges": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','fd579d7c8b1588238058921b16e83d3b01d7bef0876b763634e5b16799b868eb','[]');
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
INSERT INTO "changes" VALUES(1,1,'stamp',945963507023686414);
INSERT INTO "changes" VALUES(1,2,'nodes',2);
INSERT INTO "changes" VALUES(1,2,'stamp',2882237106175385162);
INSERT INTO "changes" VALUES(1,3,'nodes',3);
INSERT INTO "changes" VALUES(1,3,'stamp',7431997779019626175);
INSERT INTO "changes" VALUES(1,3,'synapses',1);
INSERT INTO "changes" VALUES(1,4,'nodes',4);
INSERT INTO "changes" VALUES(1,4,'stamp',4549887429268282127);
INSERT INTO "changes" VALUES(1,5,'stamp',4710745153881860539);
INSERT INTO "changes" VALUES(1,5,'synapses',2);
INSERT INTO "changes" VALUES(1,6,'hyperedges',1);
INSERT INTO "changes" VALUES(1,6,'stamp',2017330141613580821);
INSERT INTO "changes" VALUES(1,7,'files',1);
INSERT INTO "changes" VALUES(1,7,'nodes',5);
INSERT INTO "changes" VALUES(1,7,'stamp',5204028940892556244);
INSERT INTO "changes" VALUES(1,8,'nodes',5);
INSERT INTO "changes" VALUES(1,8,'nodes',6);
INSERT INTO "changes" VALUES(1,8,'stamp',7120002415313258456);
INSERT INTO "changes" VALUES(1,8,'versions',1);
INSERT INTO "changes" VALUES(1,9,'nodes',7);
INSERT INTO "changes" VALUES(1,9,'stamp',6482920053191442027);
INSERT INTO "changes" VALUES(1,10,'nodes',7);
INSERT INTO "changes" VALUES(1,10,'stamp',3635146045416519950);
INSERT INTO "changes" VALUES(1,11,'nodes',8);
INSERT INTO "changes" VALUES(1,11,'stamp',7841326305976654830);
INSERT INTO "changes" VALUES(1,12,'nodes',8);
INSERT INTO "changes" VALUES(1,12,'stamp',2406187826009521308);
INSERT INTO "changes" VALUES(1,13,'nodes',9);
INSERT INTO "changes" VALUES(1,13,'stamp',7111549152016356432);
INSERT INTO "changes" VALUES(1,14,'screenings',1);
INSERT INTO "changes" VALUES(1,14,'stamp',4057566087079573944);
INSERT INTO "changes" VALUES(1,15,'entity_rules',1);
INSERT INTO "changes" VALUES(1,15,'stamp',8721648017359602768);
INSERT INTO "changes" VALUES(1,16,'preferences',1);
INSERT INTO "changes" VALUES(1,16,'stamp',7054157315457332907);
INSERT INTO "changes" VALUES(1,17,'attention',1);
INSERT INTO "changes" VALUES(1,17,'bonds',1);
INSERT INTO "changes" VALUES(1,17,'retentions',1);
INSERT INTO "changes" VALUES(1,17,'retentions',2);
INSERT INTO "changes" VALUES(1,17,'stamp',5928847022483347254);
INSERT INTO "changes" VALUES(1,17,'turns',1);
INSERT INTO "changes" VALUES(1,18,'retentions',1);
INSERT INTO "changes" VALUES(1,18,'stamp',4381513797080794017);
INSERT INTO "changes" VALUES(1,19,'messages',1);
INSERT INTO "changes" VALUES(1,19,'stamp',917699087723609114);
INSERT INTO "changes" VALUES(1,20,'messages',1);
INSERT INTO "changes" VALUES(1,20,'messages',2);
INSERT INTO "changes" VALUES(1,20,'stamp',3020356988161538826);
INSERT INTO "changes" VALUES(1,21,'attention',1);
INSERT INTO "changes" VALUES(1,21,'bonds',2);
INSERT INTO "changes" VALUES(1,21,'bonds',3);
INSERT INTO "changes" VALUES(1,21,'retentions',3);
INSERT INTO "changes" VALUES(1,21,'stamp',4795137447785252816);
INSERT INTO "changes" VALUES(1,21,'turns',2);
INSERT INTO "changes" VALUES(1,22,'attention',1);
INSERT INTO "changes" VALUES(1,22,'stamp',8129933935697145489);
INSERT INTO "changes" VALUES(2,1,'nodes',10);
INSERT INTO "changes" VALUES(2,1,'stamp',9079271129820026457);
INSERT INTO "changes" VALUES(2,2,'nodes',11);
INSERT INTO "changes" VALUES(2,2,'stamp',1524258829340930673);
INSERT INTO "changes" VALUES(2,3,'nodes',12);
INSERT INTO "changes" VALUES(2,3,'stamp',5049210740687565504);
INSERT INTO "changes" VALUES(2,3,'synapses',3);
INSERT INTO "changes" VALUES(2,4,'nodes',13);
INSERT INTO "changes" VALUES(2,4,'stamp',6496427519729253408);
INSERT INTO "changes" VALUES(2,5,'stamp',6381384130504894807);
INSERT INTO "changes" VALUES(2,5,'synapses',4);
INSERT INTO "changes" VALUES(2,6,'hyperedges',2);
INSERT INTO "changes" VALUES(2,6,'stamp',1720935328145959604);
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
        salt BLOB NOT NULL DEFAULT (randomblob(16)), valid_until TEXT, version_of TEXT,
        UNIQUE (workspace, id)
    );
INSERT INTO "nodes" VALUES(1,1,'ferry','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','Ilse Marrow keeps the ferry at Tarn Quay.','Ferry',NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'9ACEE081CF2E19BB432236E14E89B0C3',NULL,NULL);
INSERT INTO "nodes" VALUES(2,1,'dawn','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The ferry leaves at dawn.',NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,'factual',0.8,X'002AD226ED66594358D5DFF51EE687D2',NULL,NULL);
INSERT INTO "nodes" VALUES(3,1,'noon','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The ferry leaves at noon.',NULL,'timetable',NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'FCCA91990E78FB16C2FE4A07564A0B16',NULL,NULL);
INSERT INTO "nodes" VALUES(4,1,'ropes','passage','user',NULL,'{"n": 2}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','Zoë mends the ropes.',NULL,NULL,NULL,NULL,'[]','[]','Ilse','quay',NULL,NULL,NULL,X'1989597B8016A1AAA4D9F7E6702AE770',NULL,NULL);
INSERT INTO "nodes" VALUES(6,1,'wb:passage:ae1474b55913bbe9','passage','document','/notes/bell.md','{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The bell rings three times.','bell','/notes/bell.md:1','/notes/bell.md','[0, 27]','[]','[]',NULL,NULL,NULL,NULL,NULL,X'6B1B91563C0012005841B5F915D461F3',NULL,NULL);
INSERT INTO "nodes" VALUES(8,1,'tide','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The tide table hangs by the door.',NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'AD3C4F9EB291EA92A6B32A30392BADDD',NULL,NULL);
INSERT INTO "nodes" VALUES(9,1,'rumour','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The quay is closed for good.',NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'CEB186D363CAA3D5E4532C99ECA79F93',NULL,NULL);
INSERT INTO "nodes" VALUES(10,2,'ferry','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','Ilse Marrow keeps the ferry at Tarn Quay.','Ferry',NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'84343A1E5E88A68719361967DC9A9408',NULL,NULL);
INSERT INTO "nodes" VALUES(11,2,'dawn','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The ferry leaves at dawn.',NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,'factual',0.8,X'E1F1CD7A0CA8992DB6EED96A277474D8',NULL,NULL);
INSERT INTO "nodes" VALUES(12,2,'noon','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The ferry leaves at noon.',NULL,'timetable',NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'B5BFAB514138FEE5ACE588DF5804ECAE',NULL,NULL);
INSERT INTO "nodes" VALUES(13,2,'ropes','passage','user',NULL,'{"n": 2}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','Zoë mends the ropes.',NULL,NULL,NULL,NULL,'[]','[]','Ilse','quay',NULL,NULL,NULL,X'50A3F045A3237F8B445CC5C84414DCDD',NULL,NULL);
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
        directed INTEGER NOT NULL, at TEXT, valid_until TEXT,
        UNIQUE (workspace, id)
    );
INSERT INTO "synapses" VALUES(1,1,'wb:synapse:cf0ac6aaf3a9d36f','supersedes','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',3,2,1.0,0.0,1,NULL,NULL);
INSERT INTO "synapses" VALUES(2,1,'wb:synapse:b2b30ce4f5f1ed7c','needs','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',1,4,0.5,0.0,1,NULL,NULL);
INSERT INTO "synapses" VALUES(3,2,'wb:synapse:cf0ac6aaf3a9d36f','supersedes','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',12,11,1.0,0.0,1,NULL,NULL);
INSERT INTO "synapses" VALUES(4,2,'wb:synapse:b2b30ce4f5f1ed7c','needs','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',10,13,0.5,0.0,1,NULL,NULL);
CREATE TABLE tasks (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
        workspace INTEGER NOT NULL REFERENCES workspaces,
        id TEXT NOT NULL UNIQUE,
        user TEXT NOT NULL,
        status TEXT NOT NULL,
        body TEXT NOT NULL
    );
INSERT INTO "tasks" VALUES(1,1,'6d316044cdde6485','ilse','waiting','{"id": "6d316044cdde6485", "user": "ilse", "place": "f87d6991f4654516be958051e24b5de87a0eb9cff06fe3da8a88e74c12b416c7", "goal": "Plan the repairs", "steps": [{"tool": "create_project", "arguments": {"name": "Repairs", "description": "", "members": []}, "reason": "", "rule": "gate", "impact": "Creates the project ''Repairs''.", "diff": "", "status": "waiting", "output": null, "error": null}], "seconds_left": 300.0, "due": 1780272330.0, "model": null, "evidence": ["noon", "ferry", "ropes"], "drew_on": ["noon", "ferry", "ropes"], "notes": ["wb:note:7cdef0b21861f718", "wb:note:8bcb0ca3e01fc885"], "position": 0, "basis": "6e2222cdb3aea7c50d80b46cff40dbc8ddafae2e6065332fc93337cf34e8760c", "status": "waiting", "reason": null, "is_erased": false}');
CREATE TABLE tickets (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
        workspace INTEGER NOT NULL REFERENCES workspaces,
        id TEXT NOT NULL UNIQUE,
        task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
        state TEXT NOT NULL,
        expires TEXT NOT NULL,
        seal TEXT NOT NULL
    );
INSERT INTO "tickets" VALUES(1,1,'87df5d0bb6a0fecf644b124fd39b04f6','6d316044cdde6485','pending','2026-06-01T00:15:00+00:00','94c6a16bd13e34c39a0031baf60b021a5903376d0b6993e7f1c91376f54eb250');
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
INSERT INTO "versions" VALUES(1,1,'wb:version:815a4bede1aa6dac','edited','document','/notes/bell.md','{"digest": "14bd1f8efc57120eb2cd4be9489c459b"}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','wb:passage:0cd99384a82d40f2','wb:passage:ae1474b55913bbe9','/notes/bell.md:1','[]');
CREATE TABLE workspaces (
        key INTEGER PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        revision INTEGER NOT NULL DEFAULT 0,
        audit_head TEXT NOT NULL DEFAULT '',
        embedder TEXT,
        embedder_is_custom INTEGER NOT NULL DEFAULT 0
    );
INSERT INTO "workspaces" VALUES(1,'words',22,'f6ddc675ddf0a6422fc9f7c8a67db125057ab5682619ffd84902000a42da3b50',NULL,0);
INSERT INTO "workspaces" VALUES(2,'vectors',6,'40e6aee2f730cbe06f97a259e8026c95bba6b0b0f65a937e5677471fecbc23d4','vowels',1);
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
CREATE INDEX nodes_by_version ON nodes (workspace, version_of) WHERE version_of IS NOT NULL;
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
