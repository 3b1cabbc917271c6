def test_scopes_relations_and_accessors(check):
    check(r"""
        #- app/Post.php
        <?php
        namespace App;
        use Illuminate\Database\Eloquent\Casts\Attribute;
        use Illuminate\Database\Eloquent\Model;
        use Illuminate\Database\Eloquent\Relations\HasMany;

        class Post extends Model {
            public function $0scopePublished($query) { return $query; }
            public function $1comments(): HasMany { return $this->hasMany(Comment::class)->latest(); }
            public function $2getShortTitleAttribute() {}
            public function $7pinned(): HasMany { return $this->«1|comments»()->where('pinned', 1); }
            protected function $3longTitle(): Attribute {}
        }
        class Comment extends Model {
            public function $4post() { return $this->belongsTo(Post::class); }
            public function $5scopePublished($query) {}
            public function $6excerpt() {}
        }

        #- app/Feed.php
        <?php
        namespace App;
        function show(Comment $comment, $any) {
            Post::«published»()->where('a', 1)->first()->«2|short_title»;
            Post::query()->scopes('«published»')->with(['«1|comments».«4|post»' => fn () => 1])->get();
            $comment->«4|post»->«1|comments»()->«5|published»();
            foreach ($comment->«4|post»->«1|comments» as $each) { $each->«6|excerpt»(); }
            $comment->«4|post»->«3|long_title»;
            $comment->«4|post»->«7|pinned»;
            $any->‹0,5|published›()->‹1|comments›;
        }
    """)
